#include "loader/scores/table.h"

#include <limits>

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
  dataset.note("columns left out, since they vary within a subject",
               {varying_.begin(), varying_.end()});
  for (const auto& [attribute, values] : values_) {
    if (varying_.contains(attribute)) continue;
    for (const auto& [subject, value] : values) {
      if (subject.empty() || is_missing(value)) continue;
      dataset.subjects[std::string(subject)][attribute] = to_attribute(value);
    }
  }
}

ScoreTable::ScoreTable(const std::filesystem::path& file,
                       const std::function<Columns(Rows&)>& find_columns)
    : rows_(file), columns_(find_columns(rows_)), subject_columns_(rows_, columns_) {
  for (const auto& [role, field] : text_fields) {
    if (columns_[role]) text_cells_.emplace_back(field, *columns_[role]);
  }
}

bool ScoreTable::next(ScoreRow& trial) {
  if (!rows_.next()) return false;
  for (const auto& [field, cell] : text_cells_) trial.*field = rows_[cell];
  if (const auto cell = columns_[Role::score]) trial.score = read_score(*cell);
  if (const auto cell = columns_[Role::genuine]) {
    trial.genuine = read_genuine(*cell);
  } else if (columns_.has_subjects()) {
    trial.genuine = rows_.filled(*columns_[Role::gallery_subject]) ==
                    rows_.filled(*columns_[Role::probe_subject]);
  }
  if (trial.gallery_subject == unknown_subject) trial.gallery_subject = trial.probe_subject = {};
  subject_columns_.see(rows_);
  return true;
}

double ScoreTable::read_score(size_t cell) {
  const std::string_view text = rows_[cell];
  const bool ends_in_digit = !text.empty() && text.back() >= '0' && text.back() <= '9';
  if (!ends_in_digit && is_missing(text)) return std::numeric_limits<double>::quiet_NaN();
  return rows_.number(cell);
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
