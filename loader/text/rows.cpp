#include "loader/text/rows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "loader/text/text.h"

namespace face::loader {
namespace {

// In order of preference: a name may hold a blank or a comma, but hardly a tab.
constexpr std::array delimiters = {Delimiter::tab, Delimiter::semicolon, Delimiter::comma,
                                   Delimiter::bar, Delimiter::blanks};
constexpr size_t max_title_rows = 30;
constexpr size_t max_cells = 100'000;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool ends_row(char letter) { return letter == '\n' || letter == '\r'; }

bool all_empty(std::span<const std::string_view> cells) {
  return std::all_of(cells.begin(), cells.end(), [](auto cell) { return cell.empty(); });
}

std::string without_underscores(std::string_view name) {
  std::string letters(name);
  std::erase(letters, '_');
  return letters;
}

}  // namespace

Rows::Rows(const std::filesystem::path& file, Delimiter delimiter)
    : name_(file.string()),
      storage_(read_text(file)),
      text_(text_of(storage_)),
      delimiter_(delimiter) {}

bool Rows::find_header(const Test& is_header) {
  const bool found = search([&] {
    columns_.clear();
    for (const std::string_view cell : cells_) columns_.push_back(snake_case(cell));
    return is_header(*this);
  });
  if (!found) {
    columns_.clear();
    return false;
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].empty() && column(columns_[i]) != i) {
      fail("two columns are named {}", quote(columns_[i]));
    }
  }
  header_ = cells_;
  width_ = cells_.size();
  return true;
}

void Rows::require_header(std::initializer_list<std::string_view> names) {
  // The row that comes nearest is the one that the user meant as the header.
  std::pair<size_t, size_t> best_fit;
  std::string complaint = fmt::format("{}: the file is empty", name_);
  const bool found = find_header([&](const Rows&) {
    std::vector<std::string_view> absent;
    std::copy_if(names.begin(), names.end(), std::back_inserter(absent),
                 [&](std::string_view name) { return !column(name); });
    const std::pair fit(names.size() - absent.size(), delimiter_ == Delimiter::blanks ? 1 : size());
    if (fit > best_fit) {
      best_fit = fit;
      complaint = fmt::format("{}: no column is named {} in {}", where(), fmt::join(absent, " or "),
                              quote(fmt::to_string(fmt::join(cells_, ", "))));
    }
    return absent.empty();
  });
  if (!found) throw Error("{}; expected a header with {}", complaint, fmt::join(names, ", "));
}

bool Rows::find_data(const Test& is_data) {
  const auto accept = [&] {
    if (is_comment(cells_.front())) return false;
    if (is_data(*this)) return true;
    // Some programs end every row with a delimiter.
    const size_t whole = size();
    while (cells_.back().empty()) cells_.pop_back();
    return size() < whole && is_data(*this);
  };
  if (!search(accept)) return false;
  const Position data = row_start_;
  width_ = cells_.size();
  for (next_ = {}; read_row() && row_start_.offset < data.offset;) {
    const bool is_padded_title = width_ > 2 && size() > 1 && all_empty(cells().subspan(1));
    const bool is_title = is_padded_title || (size() != width_ && !parse_number(cells_.back()));
    const bool is_remark = is_comment(cells_.front()) ||
                           (cells_.front().starts_with('#') && !parse_number(cells_.back()));
    if (!is_title && !is_remark) {
      fail("{} is neither a known header nor like the data on line {}",
           quote(fmt::to_string(fmt::join(cells_, " "))), data.line);
    }
  }
  next_ = data;
  return true;
}

bool Rows::find_row(const Test& accept) {
  if (!search([&] { return !is_comment(cells_.front()) && accept(*this); })) return false;
  next_ = row_start_;
  return true;
}

void Rows::peek(const Test& look) {
  const Position start = next_;
  const size_t line = line_;
  while (next() && look(*this)) {
  }
  next_ = start;
  line_ = line;
}

bool Rows::seems_cut_at(size_t column) const {
  const std::string_view cell = cells_[column];
  if ((!cell.empty() && cell != "-") ||
      text_.find_first_not_of(" \t\r\n", next_.offset) != text_.npos)
    return false;
  return !ends_row(text_.back()) || (cell.empty() && first_short_line_ == line_);
}

// Offers the first rows in turn. Each is split at the delimiters that it holds, or is one cell.
bool Rows::search(const std::function<bool()>& accept) {
  const Delimiter before = delimiter_;
  Position start;
  for (size_t row = 0; row < max_title_rows && start.offset < text_.size();) {
    Position after = {text_.size()};
    bool blank = true;
    for (const Delimiter delimiter : delimiters) {
      delimiter_ = delimiter;
      next_ = start;
      const bool whole = split_row();
      if (next_.offset <= after.offset) after = next_;
      if (!whole || all_empty(cells_)) continue;
      blank = false;
      if ((size() > 1 || delimiter == Delimiter::blanks) && accept()) return true;
    }
    start = after;
    row += blank ? 0 : 1;
  }
  delimiter_ = before;
  next_ = {};
  return false;
}

std::optional<size_t> Rows::column(std::string_view name) const {
  const std::string wanted = without_underscores(name);
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (without_underscores(columns_[i]) == wanted) return i;
  }
  return std::nullopt;
}

std::optional<size_t> Rows::any_column(const std::vector<std::string_view>& names) const {
  for (const std::string_view name : names) {
    if (const std::optional<size_t> found = column(name)) return found;
  }
  return std::nullopt;
}

bool Rows::next() {
  while (read_row()) {
    // Files that were joined end to end repeat their header.
    if (is_comment(cells_.front()) || cells_ == header_) continue;
    if (width_ > 0 && size() != width_) fit_to_width();
    return true;
  }
  const auto& [point, comma, comma_is_decimal] = decimal_mark_;
  if (comma && point) {
    throw Error(
        "{}: {} has a comma, but {} on line {} has a point; use one decimal mark, and no "
        "thousands separator",
        where(comma->line), quote(comma->number), quote(point->number), point->line);
  }
  if (comma && !comma_is_decimal && delimiter_ != Delimiter::semicolon) {
    throw Error(
        "{}: the comma in {} may mark decimals or thousands; use a decimal point, and no "
        "thousands separator",
        where(comma->line), quote(comma->number));
  }
  return false;
}

// A name may start with #, so a row as wide as the others is data unless a blank follows the sign.
bool Rows::is_comment(std::string_view first_cell) const {
  return first_cell.starts_with('#') &&
         (size() != width_ || first_cell == "#" || first_cell.starts_with("# "));
}

void Rows::fit_to_width() {
  const bool fits = size() > width_ ? all_empty(cells().subspan(width_))
                                    : !header_.empty() && delimiter_ != Delimiter::blanks;
  if (!fits) {
    fail("found {} cells, but the {} has {}{}", size(), header_.empty() ? "first row" : "header",
         width_,
         size() > width_ && delimiter_ == Delimiter::comma
             ? "; a cell that holds a comma needs double quotes"
             : "");
  }
  if (size() < width_ && first_short_line_ == 0) first_short_line_ = line_;
  cells_.resize(width_, "");  // not a null view, which memcpy() must never be given
}

// The next row that is not blank.
bool Rows::read_row() {
  while (next_.offset < text_.size()) {
    if (!split_row()) fail("a double quote is not closed, or the row has over {} cells", max_cells);
    if (!all_empty(cells_)) return true;
  }
  return false;
}

// Splits the row at next_ into cells_ and moves past it. False if it is malformed.
bool Rows::split_row() {
  row_start_ = next_;
  line_ = next_.line;
  cells_.clear();
  const char delimiter = static_cast<char>(delimiter_);
  const bool by_blanks = delimiter_ == Delimiter::blanks;
  const char other_delimiter = by_blanks ? '\t' : delimiter;
  const char* const end = text_.data() + text_.size();
  const char* at = text_.data() + next_.offset;
  bool whole = true;
  for (;; ++at) {
    while (at < end && is_blank(*at) && (by_blanks || *at != delimiter)) ++at;
    if (by_blanks && (at == end || ends_row(*at))) break;

    std::optional<std::string_view> quoted;
    if (at < end && *at == '"') {
      next_.offset = at - text_.data();
      quoted = quoted_cell();
      whole = whole && quoted;
      at = text_.data() + next_.offset;
    }
    const char* const first = at;
    while (at < end && *at != delimiter && *at != other_delimiter && !ends_row(*at)) ++at;
    const std::string_view bare = trim({first, at});
    whole = whole && (!quoted || bare.empty()) && size() < max_cells;
    if (whole) cells_.push_back(quoted ? trim(*quoted) : bare);
    if (at == end || ends_row(*at)) break;
  }
  if (at < end) at += std::string_view(at, end).starts_with("\r\n") ? 2 : 1;
  next_ = {static_cast<size_t>(at - text_.data()), next_.line + 1};
  return whole;
}

// Reads from the opening quote at next_ to the closing one, if there is one.
std::optional<std::string_view> Rows::quoted_cell() {
  const size_t first = next_.offset + 1;
  size_t close = text_.find('"', first);
  while (close != std::string_view::npos && text_.substr(close).starts_with("\"\"")) {
    close = text_.find('"', close + 2);
  }
  if (close == std::string_view::npos) return std::nullopt;

  const std::string_view cell = text_.substr(first, close - first);
  next_.offset = close + 1;
  next_.line += std::count(cell.begin(), cell.end(), '\n');
  if (!cell.contains('"')) return cell;
  std::string& unescaped = unescaped_.emplace_back();
  for (size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) unescaped += cell[i];
  return unescaped;
}

std::string_view Rows::filled(size_t column) const {
  if (column >= size() || cells_[column].empty()) fail("{} is empty", describe(column));
  return cells_[column];
}

double Rows::number(size_t column) {
  const std::string_view cell = filled(column);
  const std::optional<double> value = parse_number(cell);
  if (!value) fail("{} is {}; expected a number", describe(column), quote(cell));
  decimal_mark_.see(cell, line_);
  return *value;
}

double Rows::finite(size_t column) {
  const double value = number(column);
  if (!std::isfinite(value)) {
    fail("{} is {}; expected a finite number", describe(column), quote(cells_[column]));
  }
  return value;
}

std::optional<double> Rows::finite_or_missing(size_t column) {
  if (column >= size() || is_missing(cells_[column])) return std::nullopt;
  return finite(column);
}

std::string Rows::where(size_t line) const {
  return line == 0 ? name_ : fmt::format("{}:{}", name_, line);
}

std::string Rows::describe(size_t column) const {
  return column < columns_.size() ? columns_[column] : fmt::format("cell {}", column + 1);
}

}  // namespace face::loader
