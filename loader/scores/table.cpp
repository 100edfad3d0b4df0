#include "loader/scores/table.h"

#include <algorithm>
#include <cmath>

#include "support/unicode.h"

namespace face::loader {
namespace {

constexpr std::pair<Role, std::string_view ScoreRow::*> text_fields[] = {
    {Role::gallery_subject, &ScoreRow::gallery_subject},
    {Role::probe_subject, &ScoreRow::probe_subject},
    {Role::gallery_label, &ScoreRow::gallery_label},
    {Role::probe_label, &ScoreRow::probe_label},
    {Role::run, &ScoreRow::run},
    {Role::split, &ScoreRow::split},
    {Role::fold, &ScoreRow::fold},
    {Role::pose, &ScoreRow::pose}};

constexpr std::pair<std::string_view, Role> attribute_prefixes[] = {
    {"probe_", Role::probe_subject},
    {"gallery_", Role::gallery_subject},
    {"bio_ref_", Role::gallery_subject}};

bool names_a_sample(std::string_view attribute) {
  return attribute == "key" || attribute == "path" || attribute == "id" ||
         attribute.ends_with("_id");
}

}  // namespace

SubjectColumns::SubjectColumns(const Rows& rows, const Columns& columns) {
  for (size_t cell = 0; cell < rows.columns().size(); ++cell) {
    const std::string& name = rows.columns()[cell];
    for (const auto& [prefix, subject] : attribute_prefixes) {
      if (!name.starts_with(prefix) || !columns[subject] || columns.uses(cell)) continue;
      const std::string attribute = name.substr(prefix.size());
      if (!names_a_sample(attribute)) columns_.push_back({attribute, cell, *columns[subject]});
    }
  }
}

void SubjectColumns::see(const Rows& rows) {
  for (const Column& column : columns_) {
    const std::string_view value = rows[column.cell];
    if (value.empty()) continue;
    const auto known =
        values_[column.attribute].try_emplace(rows[column.subject_cell], value).first;
    if (known->second != value) varying_.insert(column.attribute);
  }
}

void SubjectColumns::add_to(Dataset& dataset) const {
  note(dataset.notes, "columns left out, since they vary within a subject",
       {varying_.begin(), varying_.end()});
  for (const auto& [attribute, values] : values_) {
    if (varying_.contains(attribute)) continue;
    for (const auto& [subject, value] : values) {
      if (subject.empty() || is_missing(value)) continue;
      dataset.subjects[std::string(subject)][attribute] = to_attribute(value);
    }
  }
}

double score_in(Rows& rows, size_t cell) {
  const std::string_view text = rows[cell];
  const bool ends_in_digit = !text.empty() && text.back() >= '0' && text.back() <= '9';
  if (ends_in_digit || !is_missing(text)) return unless_placeholder(rows.number(cell));
  if (rows.seems_cut_at(cell)) {
    rows.fail(
        "the file ends before this row's score, so it may be cut short; give a failure to "
        "acquire the score nan");
  }
  return std::numeric_limits<double>::quiet_NaN();
}

ScoreTable::ScoreTable(Rows& rows, const Columns& columns)
    : rows_(rows), columns_(columns), subject_columns_(rows_, columns_) {
  for (const auto& [role, field] : text_fields) {
    if (columns_[role]) text_cells_.emplace_back(field, *columns_[role]);
  }
  if (rows_.columns().empty() && columns_[Role::score]) pass_numeric_header();
}

// pandas heads a column with its number, and other programs with the count of its rows. That shows
// where it is the only whole number among the scores.
void ScoreTable::pass_numeric_header() {
  constexpr size_t fewest_scores = 5;
  const size_t cell = *columns_[Role::score];
  std::optional<double> first;
  bool counts_columns = true;
  bool is_alone = true;
  size_t others = 0;
  double lowest = infinity;
  double highest = -infinity;
  rows_.peek([&](const Rows& row) {
    const bool is_whole =
        !row[cell].empty() && row[cell].find_first_not_of("0123456789") == row[cell].npos;
    const double score = parse_number(row[cell]).value_or(NAN);
    if (first) {
      ++others;
      lowest = std::fmin(lowest, score);
      highest = std::fmax(highest, score);
      return is_alone = !is_whole;
    }
    first = score;
    for (size_t i = 0; i < row.size(); ++i) counts_columns &= row[i] == std::to_string(i);
    return is_alone = is_whole;
  });
  if (!is_alone || others < fewest_scores) return;
  const bool is_far_out =
      rows_.size() == 1 && (*first == static_cast<double>(others) ||
                            *first > highest + 10 * std::max(highest - lowest, 1.0));
  if (!counts_columns && !is_far_out) return;
  rows_.next();
  header_note_ = fmt::format(
      "{}: {} was taken for a header, since no other score is a whole number; if it is a score, "
      "write {}.0",
      rows_.where(), quote(rows_[cell]), rows_[cell]);
}

bool ScoreTable::next(ScoreRow& trial) {
  if (!rows_.next()) return false;
  for (const auto& [field, cell] : text_cells_) trial.*field = rows_[cell];
  if (columns_[Role::gallery_subject]) trial.gallery_subject = normal(trial.gallery_subject);
  if (columns_[Role::probe_subject]) trial.probe_subject = normal(trial.probe_subject);
  if (const auto cell = columns_[Role::score]) trial.score = score_in(rows_, *cell);
  if (const auto cell = columns_[Role::genuine]) {
    trial.genuine = read_genuine(*cell);
  } else if (columns_.has_subjects()) {
    rows_.filled(*columns_[Role::gallery_subject]);
    rows_.filled(*columns_[Role::probe_subject]);
    trial.genuine = trial.gallery_subject == trial.probe_subject;
    if (!trial.genuine) compare_subjects(trial);
  }
  if (columns_.may_be_decision && columns_[Role::score]) {
    ++trials_;
    lowest_[trial.genuine] = std::fmin(lowest_[trial.genuine], trial.score);
    highest_[trial.genuine] = std::fmax(highest_[trial.genuine], trial.score);
  }
  if (trial.gallery_subject == unknown_subject) trial.gallery_subject = trial.probe_subject = {};
  subject_columns_.see(rows_);
  return true;
}

std::string_view ScoreTable::normal(std::string_view subject) {
  return is_plain_name(subject) ? subject : forms_of(subject).normal;
}

const ScoreTable::Forms& ScoreTable::forms_of(std::string_view subject) {
  const auto [known, is_new] = forms_.try_emplace(subject);
  if (is_new) known->second = {normal_name(subject), name_likeness(subject)};
  return known->second;
}

void ScoreTable::compare_subjects(const ScoreRow& trial) {
  // Most names differ in a plain letter or digit, which settles it at once.
  const std::string_view a = trial.gallery_subject;
  const std::string_view b = trial.probe_subject;
  const auto is_plain = [](char c) {
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a != a.end() && in_b != b.end() && is_plain(*in_a) && is_plain(*in_b) &&
      (*in_a | 32) != (*in_b | 32))
    return;
  if (forms_of(a).likeness == forms_of(b).likeness)
    look_alikes_.insert({std::string(a), std::string(b)});
}

void ScoreTable::describe(Dataset& dataset) const {
  constexpr size_t fewest_trials = 20;
  subject_columns_.add_to(dataset);
  note_spellings(dataset.notes, look_alikes_);
  if (!header_note_.empty()) dataset.notes.push_back(header_note_);
  if (trials_ >= fewest_trials && (lowest_[1] >= highest_[0] || lowest_[0] >= highest_[1])) {
    dataset.notes.push_back(
        fmt::format("{}: the column {} follows a threshold on the scores exactly, so it may be the "
                    "system's own "
                    "decision; if another holds the truth, pass --columns genuine=NAME",
                    rows_.name(), rows_.columns()[*columns_[Role::genuine]]));
  }
}

bool ScoreTable::read_genuine(size_t cell) {
  const std::string_view text = rows_[cell];
  const std::optional<bool> genuine = parse_genuine(text);
  if (!genuine) {
    rows_.fail(
        "the kind of trial is {}; expected 1, genuine or target, or else 0, -1, impostor or "
        "nontarget",
        quote(text));
  }
  has_zero_ |= text == "0";
  has_minus_one_ |= text == "-1";
  if (has_zero_ && has_minus_one_) {
    rows_.fail("both 0 and -1 are used as kinds of trial; use only one of them for impostors");
  }
  return *genuine;
}

}  // namespace face::loader
