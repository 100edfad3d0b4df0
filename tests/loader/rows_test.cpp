#include "loader/text/rows.h"

#include <unistd.h>

#include "loader/records.h"
#include "support/files.h"
#include "tests/testing.h"

namespace face::loader {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using testing::fails_with;
using ::testing::Pair;

class RowsTest : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(file_); }

  const std::filesystem::path& saved(std::string_view content) {
    write_file(file_, bytes_of(content));
    return file_;
  }

  using Table = std::vector<std::pair<std::string, double>>;

  static Table read_all(Rows& rows, size_t name, size_t score) {
    Table table;
    while (rows.next()) table.emplace_back(rows.filled(name), rows.number(score));
    return table;
  }

  Table with_header(std::string_view content) {
    Rows rows(saved(content));
    rows.require_header({"probe_name", "score"});
    return read_all(rows, *rows.column("probe_name"), *rows.column("score"));
  }

  Table without_header(std::string_view content) {
    Rows rows(saved(content));
    EXPECT_TRUE(
        rows.find_data([](const Rows& row) { return row.size() == 2 && parse_number(row[1]); }));
    return read_all(rows, 0, 1);
  }

 private:
  std::filesystem::path file_ =
      std::filesystem::temp_directory_path() / fmt::format("rows-{}.csv", getpid());
};

std::string as_utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

TEST_F(RowsTest, ReadsATableHoweverItWasSaved) {
  for (const std::string& content : {
           "probe_name,score\na,1.5\nb,-2\n"s,
           "probe_name,score\r\na,1.5\r\nb,-2"s,
           "probe_name,score\ra,1.5\rb,-2\r"s,
           "\xEF\xBB\xBFprobe_name,score\na,1.5\nb,-2\n"s,
           as_utf16("probe_name\tscore\r\na\t1,5\r\nb\t-2\r\n"),
           "sep=;\nprobe_name;score\na;1,5\nb;\u22122\n"s,
           " Probe Name , SCORE\u00A0\n a , +1.5\n\n,\nb,-2e0,,\n"s,
           "Scores, \"May\n\nscore,,probeName\n1.5,,a\n-2,,b\n"s,
           "\"probe_name\",\"score\"\n\"a\",\"1,5\"\n \"b\" ,\"-2\"\n"s,
           "probe_name  score\na \t1.5 \n# a comment\n  b   -2\n"s,
           "probe_name,score\na,1.5\nprobe_name,score\nb,-2\n"s,
       }) {
    EXPECT_THAT(with_header(content), ElementsAre(Pair("a", 1.5), Pair("b", -2))) << content;
  }
}

TEST_F(RowsTest, KeepsWhatQuotesHold) {
  EXPECT_THAT(with_header("probe_name,score\n\"Lee, \"\"Ann\"\"\nJr\",1\n5\" print,2\n#7,3\n"),
              ElementsAre(Pair("Lee, \"Ann\"\nJr", 1), Pair("5\" print", 2), Pair("#7", 3)));
}

TEST_F(RowsTest, ReadsDataWithoutAHeader) {
  for (const char* content : {"a 1.5\nb -2\n", "a,1.5\nb,-2\n", "a;1,5\nb;-2\n", "a,1.5,\nb,-2,\n",
                              "My scores of May\n\na\t1.5\nb\t-2\n"}) {
    EXPECT_THAT(without_header(content), ElementsAre(Pair("a", 1.5), Pair("b", -2))) << content;
  }
  EXPECT_THAT([&] { without_header("a oops\nb -2\n"); }, fails_with(":1: 'a oops' is neither"));
  EXPECT_THAT([&] { without_header("a 1\nb\n"); }, fails_with(":2: found 1 cells"));
}

TEST_F(RowsTest, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the file is empty"},
      {"Title\nprobe_name,value\n", ":2: no column is named score"},
      {"probe_name,score,Score\n", ":1: two columns are named 'score'"},
      {"probe_name,score\n\"a\nb\",1\nc,x\n", ":4: score is 'x'; expected a number"},
      {"probe_name,score\na\n", ":2: score is empty"},
      {"probe_name,score\na,1,5\n", ":2: found 3 cells, but the header has 2"},
      {"probe_name,score\n\"a,1\nb,2\n", ":2: a double quote is not closed"},
      {"probe_name,score\na,1\nJos\xE9,2\n", ":3: this is not UTF-8"},
      {"probe_name;score\na;1.234\nb;0,5\n", ":3: '0,5' has a comma, but '1.234' on line 2"},
      {"probe_name\tscore\na\t1,234\nb\t7\n",
       ":2: the comma in '1,234' may mark decimals or thousands"},
  };
  for (const auto& item : cases)
    EXPECT_THAT([&] { with_header(item.first); }, fails_with(item.second));
}

TEST(Attribute, IsANumberOnlyIfNothingIsLost) {
  EXPECT_EQ(to_attribute("24"), Attribute(int64_t{24}));
  EXPECT_EQ(to_attribute("-0.5"), Attribute(-0.5));
  for (const char* text :
       {"007", "12E3", "+4412", "nan", "1234567890123456789", "1.2.3", "2024-01-02"}) {
    EXPECT_EQ(to_attribute(text), Attribute(text));
  }
}

// Readers copy cells with memcpy(), for which a null pointer is undefined even with no bytes.
TEST_F(RowsTest, PadsAShortRowWithCellsThatPointSomewhere) {
  Rows rows(saved("name,score,note\nada,1\n"));
  rows.require_header({"name", "score"});
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows[2], "");
  EXPECT_NE(rows[2].data(), nullptr);
}

}  // namespace
}  // namespace face::loader
