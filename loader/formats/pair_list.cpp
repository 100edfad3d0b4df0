#include "loader/formats/pair_list.h"

#include <algorithm>
#include <cmath>

#include "loader/scores/columns.h"
#include "loader/text/rows.h"

namespace face::loader {
namespace {

using Cells = std::span<const std::string_view>;

Cells filled_cells(const Rows& rows) {
  Cells cells = rows.cells();
  while (cells.back().empty()) cells = cells.first(cells.size() - 1);
  return cells;
}

// pandas writes 1.0 in a column that has gaps.
std::optional<size_t> count_in(std::string_view cell) {
  const double number = parse_number(cell).value_or(0);
  if (!(number >= 1 && number <= 1e6) || number != std::floor(number)) return std::nullopt;
  return static_cast<size_t>(number);
}

bool is_path(std::string_view cell) {
  return cell.find_first_of("./\\") != std::string_view::npos && !parse_number(cell);
}

std::optional<ClaimedPair> pair_in(const Rows& rows) {
  const Cells cells = filled_cells(rows);
  const auto photo = [&](size_t name, size_t number) {
    return fmt::format("{0}/{0}_{1:04}.jpg", cells[name], *count_in(cells[number]));
  };
  const auto paths = [&](size_t first, size_t kind) -> std::optional<ClaimedPair> {
    const std::optional<bool> genuine = parse_genuine(cells[kind]);
    if (!genuine || !is_path(cells[first]) || !is_path(cells[first + 1])) return std::nullopt;
    return {{std::string(cells[first]), std::string(cells[first + 1]), *genuine, rows.where()}};
  };
  if (cells.size() < 3 || cells.size() > 4 || cells[0].empty()) return std::nullopt;
  if (count_in(cells[1]) && count_in(cells.back())) {
    const bool genuine = cells.size() == 3;
    return {{photo(0, 1), genuine ? photo(0, 2) : photo(2, 3), genuine, rows.where()}};
  }
  if (cells.size() != 3) return std::nullopt;
  return is_path(cells[0]) ? paths(0, 2) : paths(1, 0);
}

// The number of folds, unless there is one, and of pairs of each kind per fold.
struct Announcement {
  std::optional<size_t> folds;
  size_t fold_size;
};

std::optional<Announcement> announcement_in(Cells cells) {
  if (cells.size() > 2 || !count_in(cells.front()) || !count_in(cells.back())) return std::nullopt;
  return {{cells.size() == 2 ? count_in(cells[0]) : std::nullopt, 2 * *count_in(cells.back())}};
}

// Zero unless there are several folds, each of some genuine pairs and then as many others.
size_t apparent_fold_size(const std::vector<ListedPair>& pairs) {
  constexpr size_t shortest_run = 10;  // shorter ones may be chance, or a way to mix the kinds
  size_t run = 0;
  while (run < pairs.size() && pairs[run].pair.genuine) ++run;
  if (run < shortest_run || pairs.size() % (2 * run) != 0 || pairs.size() == 2 * run) return 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].pair.genuine != (i / run % 2 == 0)) return 0;
  }
  return 2 * run;
}

}  // namespace

std::optional<std::vector<ListedPair>> read_pair_list(const std::filesystem::path& file) {
  Rows rows(file);
  if (!rows.find_row([](const Rows& row) { return pair_in(row).has_value(); })) return std::nullopt;
  rows.restart();

  std::vector<ListedPair> pairs;
  std::optional<Announcement> announced;
  while (rows.next()) {
    const Cells cells = filled_cells(rows);
    if (auto pair = pair_in(rows)) {
      pairs.push_back({std::move(*pair), only_fold});
      continue;
    }
    // Above the pairs may be a title, a header and the counts, but nothing like a damaged pair.
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    const bool is_like_pair =
        (cells.size() >= 3 && cells.size() <= 4 && std::ranges::any_of(cells, is_number)) ||
        (cells.size() <= 4 && std::ranges::count_if(cells, is_path) >= 2);
    if (!pairs.empty() || is_like_pair) {
      rows.fail(
          "{} is no pair; expected a name and two numbers, two names with a number each, or two "
          "paths and 1 or 0",
          quote(fmt::to_string(fmt::join(cells, " "))));
    }
    if (!announced) announced = announcement_in(cells);
  }
  if (announced && pairs.size() != announced->folds.value_or(1) * announced->fold_size) {
    throw Error("{}: found {} pairs, but the first row announces {}", file.string(), pairs.size(),
                announced->folds.value_or(1) * announced->fold_size);
  }
  const size_t fold_size = !announced         ? apparent_fold_size(pairs)
                           : announced->folds ? announced->fold_size
                                              : 0;
  for (size_t i = 0; fold_size > 0 && i < pairs.size(); ++i)
    pairs[i].fold = std::to_string(1 + i / fold_size);
  return pairs;
}

}  // namespace face::loader
