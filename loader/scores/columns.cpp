// The names that columns and kinds of trial go by.
#include "loader/scores/columns.h"

#include <algorithm>

#include <fmt/format.h>

#include "loader/text/text.h"

namespace face::loader {
namespace {

using Names = std::vector<std::string_view>;

// By Role. The first name is the role's own, and wins over the others.
const std::array<Names, 10> role_names = {{
    {"score", "scores", "similarity", "similarity_score", "distance", "llr", "y_score"},
    {"genuine", "is_genuine", "mated", "is_mated", "is_target", "y_true", "truth", "ground_truth",
     "true_label", "actual", "actual_is_same"},
    {"gallery_subject", "bio_ref_subject_id", "gallery_subject_id", "reference_subject",
     "claimed_id", "subject_1", "subject_a"},
    {"probe_subject", "probe_subject_id", "real_id", "subject_2", "subject_b"},
    {"gallery_label", "bio_ref_template_id", "bio_ref_reference_id", "gallery", "gallery_id",
     "model_label", "enrol", "enroll"},
    {"probe_label", "probe_template_id", "probe_reference_id", "probe", "probe_id", "test_label",
     "test"},
    {"run", "system", "method"},
    {"split"},
    {"fold"},
    {"pose", "probe_pose"},
}};

// These may mean other things, so they count only where nothing else tells the kind of a trial.
const Names loose_genuine_names = {"label", "target",   "is_same", "same", "same_person",
                                   "gt",    "expected", "class",   "type"};

// And these are as often a system's own decision, so they come last.
const Names decision_names = {"is_match", "match"};

const Names genuine_words = {"true",  "t",     "yes",  "y",      "genuine",  "target",
                             "mated", "match", "same", "client", "positive", "tgt"};
const Names impostor_words = {"false",     "f",         "no",       "n",        "impostor",
                              "imposter",  "nontarget", "nonmated", "nonmatch", "mismatch",
                              "different", "negative",  "imp"};

Role role_named(std::string_view name) {
  Names choices;
  for (size_t role = 0; role < role_names.size(); ++role) {
    if (role_names[role].front() == name) return static_cast<Role>(role);
    choices.push_back(role_names[role].front());
  }
  throw Error("--columns has {}; expected one of {}, or _ for a cell to ignore", quote(name),
              fmt::join(choices, ", "));
}

std::vector<size_t> columns_named(const Rows& rows, const Names& names) {
  std::vector<size_t> found;
  for (const std::string_view name : names) {
    if (const auto column = rows.column(name)) found.push_back(*column);
  }
  return found;
}

// Those that have one of the names, and start with kinds of trial. If none does, all that have one.
std::vector<size_t> kind_columns(Rows& rows, const Names& names, bool or_any) {
  const std::vector<size_t> named = columns_named(rows, names);
  std::vector<size_t> found = named;
  size_t rows_left = 20;
  rows.peek([&](const Rows& row) {
    std::erase_if(found,
                  [&](size_t cell) { return !row[cell].empty() && !parse_genuine(row[cell]); });
    return --rows_left > 0;
  });
  return found.empty() && or_any ? named : found;
}

// The columns that may say which trials are genuine, where no name is sure to.
std::vector<size_t> loose_kind_columns(Rows& rows) {
  std::vector<size_t> decisions = columns_named(rows, decision_names);
  std::vector<size_t> loose = kind_columns(rows, loose_genuine_names, decisions.empty());
  return loose.empty() ? decisions : loose;
}

// Gives a role the one of `found` that is free. Only labels may be taken by preference.
void assign(Columns& columns, Role role, const Rows& rows, std::vector<size_t> found) {
  std::erase_if(found, [&](size_t column) { return columns.uses(column); });
  if (columns[role] || found.empty()) return;
  const std::string_view own_name = role_names[static_cast<size_t>(role)].front();
  const bool is_label = role == Role::gallery_label || role == Role::probe_label;
  if (found.size() > 1 && found[0] != rows.column(own_name) && !is_label) {
    rows.fail("both {1} and {2} may be the {0} column; pass --columns {0}={1} or --columns {0}={2}",
              own_name, rows.columns()[found[0]], rows.columns()[found[1]]);
  }
  columns[role] = found[0];
}

// The roles that `given` assigns by name; nothing unless the current row has all of those names.
std::optional<Columns> given_columns(const Rows& rows, const std::vector<std::string>& given) {
  Columns columns;
  for (const std::string& item : given) {
    const size_t sign = item.find('=');
    const Role role = role_named(item.substr(0, sign));
    columns[role] = rows.column(snake_case(item.substr(sign + 1)));
    if (!columns[role]) return std::nullopt;
  }
  return columns;
}

bool has_number(const Rows& rows) {
  return std::any_of(rows.cells().begin(), rows.cells().end(),
                     [](std::string_view cell) { return parse_number(cell).has_value(); });
}

// A title may hold the word "scores" too, but hardly that alone, or two known names.
bool is_header(const Rows& rows, const std::vector<std::string>& given) {
  if (!given.empty()) return given_columns(rows, given).has_value();
  size_t known =
      columns_named(rows, loose_genuine_names).size() + columns_named(rows, decision_names).size();
  for (const Names& names : role_names) known += columns_named(rows, names).size();
  const bool has_score = !columns_named(rows, role_names.front()).empty();
  if (rows.delimiter() == Delimiter::blanks)
    return known == rows.size() && (has_score || known > 2);
  return has_score ? known > 1 : known > 2 && !has_number(rows);
}

}  // namespace

bool Columns::uses(size_t cell) const {
  return std::find(cells_.begin(), cells_.end(), cell) != cells_.end();
}

std::optional<bool> parse_genuine(std::string_view cell) {
  if (cell == "1") return true;
  if (cell == "0" || cell == "-1") return false;
  if (const std::optional<double> number = parse_number(cell)) {
    return *number == 1 || *number == 0 || *number == -1 ? std::optional(*number == 1)
                                                         : std::nullopt;
  }
  std::string word = snake_case(cell);
  std::erase(word, '_');
  if (std::count(genuine_words.begin(), genuine_words.end(), word) > 0) return true;
  if (std::count(impostor_words.begin(), impostor_words.end(), word) > 0) return false;
  return std::nullopt;
}

std::optional<size_t> find_kind_column(Rows& rows) {
  std::vector<size_t> found = columns_named(rows, role_names[static_cast<size_t>(Role::genuine)]);
  if (found.empty()) found = kind_columns(rows, loose_genuine_names, false);
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

bool has_known_header(Rows& rows) {
  return rows.find_header([](const Rows& row) { return is_header(row, {}); });
}

std::optional<Columns> columns_by_header(Rows& rows, const std::vector<std::string>& given) {
  if (!rows.find_header([&](const Rows& row) { return is_header(row, given); }))
    return std::nullopt;
  Columns columns = *given_columns(rows, given);
  for (size_t role = 0; role < role_names.size(); ++role) {
    assign(columns, static_cast<Role>(role), rows, columns_named(rows, role_names[role]));
  }
  if (columns.tells_genuine()) return columns;
  assign(columns, Role::genuine, rows, loose_kind_columns(rows));
  columns.may_be_decision = columns.tells_genuine();
  return columns;
}

Columns columns_in_order(const std::vector<std::string>& roles) {
  Columns columns;
  for (size_t cell = 0; cell < roles.size(); ++cell) {
    if (roles[cell] != "_") columns[role_named(roles[cell])] = cell;
  }
  return columns;
}

bool fits(const Columns& columns, const Rows& row) {
  const auto score = columns[Role::score];
  const auto genuine = columns[Role::genuine];
  return (!score || parse_number(row[*score]) || is_missing(row[*score])) &&
         (!genuine || parse_genuine(row[*genuine]));
}

}  // namespace face::loader
