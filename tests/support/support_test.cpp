#include <atomic>

#include "support/bytes.h"
#include "support/job.h"
#include "support/options.h"
#include "tests/testing.h"

namespace face {
namespace {

using testing::fails_with;

constexpr BlobFormat sample_format{"TEST", 2, "sample"};

Bytes sample_blob(const BlobFormat& format = sample_format) {
  ByteWriter writer(format);
  writer.text("name");
  writer.array(std::vector{1.5F, -2.0F});
  return std::move(writer).seal();
}

TEST(Bytes, ReadsBackWhatWasWritten) {
  const Bytes blob = sample_blob();
  ByteReader reader(blob, sample_format);
  EXPECT_EQ(reader.text(), "name");
  EXPECT_THAT([&] { reader.require_end(); }, fails_with("left over"));
  EXPECT_THAT(reader.array<float>(), ::testing::ElementsAre(1.5F, -2.0F));
  EXPECT_THAT([&] { reader.value<uint8_t>(); }, fails_with("damaged sample: it is cut short"));
}

TEST(Bytes, RefusesEveryCutAndEveryFlippedByte) {
  const Bytes blob = sample_blob();
  for (size_t i = 0; i < blob.size(); ++i) {
    Bytes flipped = blob;
    flipped[i] ^= 1;
    EXPECT_THAT([&] { return ByteReader(flipped, sample_format); }, fails_with("sample"));
    EXPECT_THAT([&] { return ByteReader({blob.data(), i}, sample_format); }, fails_with("sample"));
  }
}

TEST(Bytes, RefusesANewerFormatAndAnImpossibleLength) {
  const Bytes newer = sample_blob({"TEST", 3, "sample"});
  EXPECT_THAT([&] { return ByteReader(newer, sample_format); }, fails_with("newer format 3"));
  ByteWriter writer(sample_format);
  writer.value(uint64_t{1} << 62);
  const Bytes huge = std::move(writer).seal();
  EXPECT_THAT([&] { ByteReader(huge, sample_format).array<float>(); }, fails_with("length"));
}

TEST(Job, DoesEachItemOnceAlsoWhenNested) {
  Job job(4);
  std::vector<std::atomic<int>> visits(400);
  job.for_each(20, [&](size_t i) { job.for_each(20, [&](size_t j) { ++visits[20 * i + j]; }); });
  for (const auto& count : visits) EXPECT_EQ(count, 1);
}

TEST(Job, ReportsTheFirstFailureWhateverTheTiming) {
  const auto work = [](size_t i) {
    if (i == 7) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (i >= 7) throw Error("item {}", i);
  };
  EXPECT_THAT([&] { Job(4).for_each(100, work); }, fails_with("item 7"));
}

TEST(Job, AnInterruptReachesEveryThread) {
  const auto owner = std::this_thread::get_id();
  Job job(3, [&] {
    EXPECT_EQ(std::this_thread::get_id(), owner);
    return true;
  });
  const auto forever = [&](size_t) {
    for (;;) job.check();
  };
  EXPECT_THROW(job.for_each(3, forever), Interrupted);
}

TEST(Options, NameTheOptionAndWhatWasExpected) {
  const Options options = Options::parse(R"({"on": 1, "size": 2.5, "absent": null})");
  EXPECT_EQ(options.flag("on"), true);
  EXPECT_FALSE(options.has("absent"));
  EXPECT_THAT([&] { options.integer("size", 1, 9); },
              fails_with("option 'size' is 2.5; expected a whole number from 1 to 9"));
  EXPECT_THAT([] { Options::parse("[]"); }, fails_with("JSON object"));
}

TEST(Quote, LeavesNoControlCharacterOrBrokenText) {
  EXPECT_EQ(quote("a\x1b\xff"), "'a\\u001b\xef\xbf\xbd'");
  EXPECT_LT(quote(std::string(10'000, 'x')).size(), 300U);
}

}  // namespace
}  // namespace face
