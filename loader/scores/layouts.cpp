// A file without a header is read until only one of the known layouts fits all its rows.
#include "loader/scores/layouts.h"

#include <algorithm>

#include <fmt/format.h>

namespace face::loader {
namespace {

struct Layout {
  std::string_view name;
  std::vector<std::string> roles;
};

const std::vector<Layout> layouts = {
    {"a list of scores", {"score"}},
    {"bob's 2 columns", {"genuine", "score"}},
    {"Kaldi's compute-eer", {"score", "genuine"}},
    {"Kaldi's trials", {"gallery_label", "probe_label", "genuine"}},
    {"Kaldi's scores", {"gallery_label", "probe_label", "score"}},
    {"VoxCeleb's trials", {"genuine", "gallery_label", "probe_label"}},
    {"VoxCeleb's scores", {"score", "gallery_label", "probe_label"}},
    {"bob's 4 columns", {"gallery_subject", "probe_subject", "probe_label", "score"}},
    {"VoxCeleb's trials with scores", {"genuine", "gallery_label", "probe_label", "score"}},
    {"Kaldi's trials with scores", {"gallery_label", "probe_label", "genuine", "score"}},
    {"Kaldi's scores with labels", {"gallery_label", "probe_label", "score", "genuine"}},
    {"bob's 5 columns",
     {"gallery_subject", "gallery_label", "probe_subject", "probe_label", "score"}}};

struct Candidate {
  const Layout* layout;
  Columns columns;
  bool has_genuine_row = false;

  bool fits(const Rows& row) const {
    const size_t cells = layout->roles.size();
    if (row.size() != cells) return false;
    // Three cells could be nearly anything. A number in the last is not a sample's name, and an
    // empty one is only a delimiter that ends the row.
    const std::string_view last = row[cells - 1];
    if (columns[Role::probe_label] == cells - 1 && parse_number(last)) return false;
    if (cells == 3 && last.empty()) return false;
    return loader::fits(columns, row);
  }

  void see(const Rows& row) {
    if (const auto genuine = columns[Role::genuine]) {
      has_genuine_row = has_genuine_row || parse_genuine(row[*genuine]) == true;
    } else if (columns.has_subjects()) {
      has_genuine_row |= row[*columns[Role::gallery_subject]] == row[*columns[Role::probe_subject]];
    }
  }
};

// Keeps those that pass the test, unless none does.
template <typename Test>
void prefer(std::vector<Candidate>& candidates, Test test) {
  if (std::any_of(candidates.begin(), candidates.end(), test)) {
    std::erase_if(candidates, std::not_fn(test));
  }
}

[[noreturn]] void fail_at_start(Rows& rows, std::string_view expected) {
  if (!rows.next()) rows.fail("the file holds no scores");
  rows.fail("{} is not {}", quote(fmt::to_string(fmt::join(rows.cells(), " "))), expected);
}

[[noreturn]] void fail_as_ambiguous(const Rows& rows, const std::vector<Candidate>& candidates) {
  std::vector<std::string> choices;
  choices.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    choices.push_back(fmt::format("--columns {} ({})", fmt::join(candidate.layout->roles, ","),
                                  candidate.layout->name));
  }
  rows.fail("the layout is ambiguous; pass {}", fmt::join(choices, " or "));
}

Columns columns_by_content(Rows& rows) {
  std::vector<Candidate> candidates;
  candidates.reserve(layouts.size());
  for (const Layout& layout : layouts)
    candidates.push_back({&layout, columns_in_order(layout.roles)});
  const auto is_data = [&](const Rows& row) {
    return std::any_of(candidates.begin(), candidates.end(),
                       [&](const Candidate& candidate) { return candidate.fits(row); });
  };
  if (!rows.find_data(is_data)) {
    fail_at_start(rows,
                  "a known header or layout of scores; say what the columns are with --columns, "
                  "such as score=NAME,genuine=NAME or, without a header, _,genuine,score");
  }
  // A row that fits no layout decides nothing here. It is reported when it is read.
  while (candidates.size() > 1 && rows.next()) {
    prefer(candidates, [&](const Candidate& candidate) { return candidate.fits(rows); });
    for (Candidate& candidate : candidates) candidate.see(rows);
  }
  prefer(candidates, [](const Candidate& candidate) { return candidate.has_genuine_row; });
  rows.find_data(is_data);
  if (candidates.size() > 1) fail_as_ambiguous(rows, candidates);
  return candidates.front().columns;
}

}  // namespace

Columns find_columns(Rows& rows, const std::vector<std::string>& given) {
  const auto has_name = [](const std::string& item) { return item.contains('='); };
  if (std::all_of(given.begin(), given.end(), has_name)) {
    if (const auto columns = columns_by_header(rows, given)) return *columns;
    if (given.empty()) return columns_by_content(rows);
    fail_at_start(rows, fmt::format("a header with --columns {}", fmt::join(given, ",")));
  }
  const Columns columns = columns_in_order(given);
  const auto is_data = [&](const Rows& row) {
    return row.size() == given.size() && fits(columns, row);
  };
  if (!rows.find_data(is_data)) fail_at_start(rows, fmt::format("like {}", fmt::join(given, ",")));
  return columns;
}

Columns find_list_columns(Rows& rows) {
  if (const auto named = columns_by_header(rows, {})) return *named;
  const auto ends_in_score = [](const Rows& row) {
    const std::string_view last = row.cells().back();
    const bool may_be_decimals = row.delimiter() == Delimiter::comma && !last.contains('.');
    return parse_number(last) && !may_be_decimals;
  };
  if (!rows.find_data(ends_in_score)) fail_at_start(rows, "a score");
  Columns columns;
  columns[Role::score] = rows.size() - 1;
  return columns;
}

Columns find_likely_list_columns(Rows& rows) {
  const auto is_one_score = [](const Rows& row) { return row.size() == 1 && parse_number(row[0]); };
  if (const auto named = columns_by_header(rows, {})) return *named;
  return rows.find_data(is_one_score) ? columns_in_order({"score"}) : columns_by_content(rows);
}

}  // namespace face::loader
