#include "loader/scores/matrix.h"

#include <algorithm>
#include <set>

#include "loader/formats/pattern.h"
#include "loader/scores/table.h"
#include "loader/vectors/vector_list.h"
#include "store/images/npy.h"
#include "support/files.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

constexpr size_t least_bare_side = 6;  // narrower rows are those of the other layouts

using Strings = std::vector<std::string>;

struct Grid {
  Strings gallery;  // the labels
  Strings probes;
  size_t first_line = 0;  // of the scores
  size_t first_cell = 1;
};

bool has_only_scores(const Rows& row, size_t first) {
  const auto cells = row.cells().subspan(first);
  const auto is_score = [](std::string_view cell) { return parse_number(cell).has_value(); };
  return std::ranges::any_of(cells, is_score) &&
         std::ranges::all_of(cells, [&](auto cell) { return is_score(cell) || is_missing(cell); });
}

Strings numbers_from(size_t first, size_t count) {
  Strings numbers;
  numbers.reserve(count);
  for (size_t i = 0; i < count; ++i) numbers.push_back(std::to_string(first + i));
  return numbers;
}

// Without the empty cells of a delimiter that ends every row.
Strings cells_up_to_padding(const Rows& rows) {
  Strings cells(rows.cells().begin(), rows.cells().end());
  while (cells.back().empty()) cells.pop_back();
  return cells;
}

// The shape and the labels. Rows of scores are checked when they are read.
std::optional<Grid> survey(Rows& rows) {
  if (!rows.find_row([](const Rows& row) { return row.size() > 2 && has_only_scores(row, 1); }))
    return std::nullopt;
  rows.next();
  const size_t padded_width = rows.size();
  const size_t first_numbers = rows.line();
  Strings header = cells_up_to_padding(rows);
  size_t width = header.size();
  Grid grid{.first_line = first_numbers};
  // Labels may be numbers too, as pandas writes them by default.
  const bool counts_columns = header == numbers_from(0, width);
  const bool may_be_bare = parse_number(header[0]) && width >= least_bare_side;
  if (header[0].empty() || counts_columns) {
    ++grid.first_line;
  } else {
    header.clear();
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    for (rows.restart(); rows.next() && rows.line() < first_numbers;) {
      const bool lacks_corner = rows.size() + 1 == padded_width;
      if ((!lacks_corner && rows.size() != padded_width) ||
          std::ranges::any_of(rows.cells(), is_number))
        continue;
      header = cells_up_to_padding(rows);
      if (lacks_corner) header.emplace(header.begin());
      width = header.size();
      grid.first_line = rows.line() + 1;
    }
  }
  const bool is_bare = header.empty() || counts_columns;
  if (is_bare ? !may_be_bare : width < 3) return std::nullopt;

  for (rows.restart(); rows.next();) {
    if (rows.line() >= grid.first_line) grid.probes.push_back(normal_name(rows[0]));
  }
  if (is_bare) {
    if (grid.probes.size() != width) return std::nullopt;
    return Grid{numbers_from(1, width), numbers_from(1, width), grid.first_line, 0};
  }
  for (size_t i = 1; i < width; ++i) grid.gallery.push_back(normal_name(header[i]));
  const bool is_list =
      grid.gallery == numbers_from(0, width - 1) && grid.probes.size() != width - 1;
  return is_list ? std::nullopt : std::optional(grid);
}

// Those of the stored images that all labels name, or the folders of all, or what precedes the
// number of all, or else the labels themselves.
Strings subjects_of(const Strings& labels, const FindImage& find_image) {
  Strings stored;
  for (size_t i = 0; find_image && i == stored.size() && i < labels.size(); ++i) {
    if (const auto image = find_image(labels[i])) stored.emplace_back(image->subject);
  }
  if (stored.size() == labels.size()) return stored;
  static const Regex in_folder(R"((?:.*[/\\])?([^/\\]+)[/\\][^/\\]+)");
  static const Regex numbered(R"((?:.*[/\\])?(.+)[_-]\d+(?:\.\w+)?)");
  for (const Regex* form : {&in_folder, &numbered}) {
    Strings subjects;
    for (const std::string& label : labels) {
      if (const auto parts = form->match(label)) subjects.push_back(parts->front());
    }
    if (subjects.size() == labels.size() && std::set(subjects.begin(), subjects.end()).size() > 1)
      return subjects;
  }
  return labels;
}

// Of samples against themselves, and not of probes against other samples of their subjects.
bool is_symmetric(const std::vector<double>& scores, size_t side) {
  for (size_t row = 0; row < side; ++row) {
    for (size_t column = 0; column < row; ++column) {
      const double score = scores[row * side + column];
      if (std::abs(score - scores[column * side + row]) > 1e-4 * std::abs(score)) return false;
    }
  }
  return side > 2;
}

std::vector<double> read_cells(Rows& rows, const Grid& grid) {
  std::vector<double> scores;
  for (rows.restart(); rows.next();) {
    if (rows.line() < grid.first_line) continue;
    const size_t width = grid.first_cell + grid.gallery.size();
    if (rows.size() < width || cells_up_to_padding(rows).size() > width) {
      rows.fail("found {} scores, but the matrix has {} columns", rows.size() - grid.first_cell,
                grid.gallery.size());
    }
    for (size_t cell = grid.first_cell; cell < width; ++cell)
      scores.push_back(score_in(rows, cell));
  }
  return scores;
}

// False, without reading the scores, for a small grid that may be something else.
bool emit_matrix(const std::string& file, const Grid& grid, const MatrixTarget& target,
                 const std::function<std::vector<double>()>& read_scores) {
  const auto& [base, sink, find_image, dataset] = target;
  const size_t columns = grid.gallery.size();
  Strings labels = grid.gallery;
  labels.append_range(grid.probes);
  const Strings subjects = subjects_of(labels, find_image);
  const std::set<std::string> enrolled(subjects.begin(),
                                       subjects.begin() + std::ssize(grid.gallery));
  const auto is_enrolled = [&](const std::string& subject) { return enrolled.contains(subject); };
  if (std::none_of(subjects.begin() + std::ssize(grid.gallery), subjects.end(), is_enrolled)) {
    if (columns < least_bare_side || grid.probes.empty()) return false;
    throw Error(
        "{}: as a matrix, it has no subject in both a row and a column, such as {} and {}; label "
        "all of them like ada/1.jpg or, if it is a list, name its cells with --columns",
        file, quote(subjects[columns]), quote(subjects[0]));
  }

  const std::vector<double> scores = read_scores();
  const bool is_of_itself = grid.gallery == grid.probes && is_symmetric(scores, columns);
  if (is_of_itself && enrolled.size() == columns) {
    throw Error(
        "{}: the matrix is symmetric, so its diagonal compares samples with themselves, and "
        "nothing "
        "says which others are genuine; label its rows and columns like ada/1.jpg",
        file);
  }
  ScoreRow trial = base;
  for (size_t cell = 0; cell < scores.size(); ++cell) {
    const size_t gallery = cell % columns;
    const size_t probe = columns + cell / columns;
    const bool is_one_sample =
        labels[gallery] == labels[probe] && (is_of_itself || subjects != labels);
    if (is_one_sample || (is_of_itself && gallery > cell / columns)) continue;
    trial.score = scores[cell];
    trial.gallery_label = labels[gallery];
    trial.probe_label = labels[probe];
    trial.gallery_subject = subjects[gallery];
    trial.probe_subject = subjects[probe];
    trial.genuine = trial.gallery_subject == trial.probe_subject;
    sink(trial);
  }
  note_spellings(dataset.notes, {subjects.begin(), subjects.end()});
  dataset.notes.push_back(
      fmt::format("{} was read as a matrix of {} probes by {} gallery samples, in which {} is of "
                  "the subject {}",
                  file, grid.probes.size(), columns, quote(labels[0]), quote(subjects[0])));
  return true;
}

}  // namespace

bool read_score_matrix(Rows& rows, const MatrixTarget& target) {
  const std::optional<Grid> grid = survey(rows);
  return grid && emit_matrix(rows.name(), *grid, target, [&] { return read_cells(rows, *grid); });
}

void read_score_array(const std::filesystem::path& file, const std::filesystem::path& probes,
                      const std::filesystem::path& gallery, const MatrixTarget& target) {
  const Grid grid{read_labels(gallery, name_headings), read_labels(probes, name_headings)};
  const Bytes bytes = read_file(file, max_array_file_bytes);
  std::vector<double> scores;
  try {
    const store::NpyArray array(bytes);
    if (array.rows() != grid.probes.size() || array.columns() != grid.gallery.size()) {
      throw Error("its shape is ({}); expected a row for each of {} probes, and {} columns",
                  array.shape(), grid.probes.size(), grid.gallery.size());
    }
    for (size_t row = 0; row < array.rows(); ++row)
      std::ranges::transform(array.numbers(row), std::back_inserter(scores), unless_placeholder);
  } catch (const Error& error) {
    throw Error("{}: {}", file.string(), error.what());
  }
  if (!emit_matrix(file.string(), grid, target, [&] { return std::move(scores); }))
    throw Error("{}: no subject is in both a row and a column", file.string());
}

}  // namespace face::loader
