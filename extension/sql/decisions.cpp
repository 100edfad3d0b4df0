// face_quality, face_decide and face_identify.
#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/decisions/assess.h"
#include "store/decisions/decide.h"

namespace face::sql {
namespace {

void add_cells(Row& row, const auto&... values) { (row.push_back(if_known(values)), ...); }

std::unique_ptr<TableRows> quality_rows(store::Session& session, const Arguments& arguments) {
  if (arguments.any_null()) return nullptr;
  store::Snapshot snapshot(session);
  const bool has_model =
      arguments.has(1) ||
      session.database.exists("SELECT 1 FROM main.face_models WHERE kind = 'verifier'");
  const auto model = has_model ? choose_model(snapshot, "", model_name_at(arguments, 1)) : nullptr;
  const auto [flaw, quality, novelty] =
      assess(snapshot, model.get(), operand_at(arguments, 0, "image"));
  Row row;
  add_cells(row, std::optional(flaw.empty()), flaw.empty() ? "" : "the photo " + flaw);
  for (size_t i = 0; i < vision::quality_limits.size(); ++i) {
    add_cells(row, quality ? std::optional((*quality)[i]) : std::nullopt);
  }
  add_cells(row, novelty);
  return listed_rows({row});
}

// A missing file must not look like an empty answer.
store::Operand face_at(const Arguments& arguments, size_t index, std::string_view name) {
  if (arguments.is_null(index)) {
    arguments.reject(index, name,
                     "an image id, a photo or a vector (readfile() gives NULL for a missing file)");
  }
  return operand_at(arguments, index, name);
}

std::unique_ptr<TableRows> decision_rows(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only({"face", "fmr", "model", "threshold"});
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", options.text("model"));
  const store::Decision decision =
      decide(snapshot, *model, face_at(arguments, 0, "reference"), face_at(arguments, 1, "probe"),
             store::deciding_from(options));
  Row row;
  add_cells(row, outcome_name(decision), decision.score, decision.threshold, decision.reason);
  return listed_rows({row});
}

std::unique_ptr<TableRows> identification_rows(store::Session& session,
                                               const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only({"face", "fmr", "k", "model", "subject", "threshold"});
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", options.text("model"));
  const store::Operand probe = face_at(arguments, 1, "probe");
  const auto answers = identify(snapshot, *model, std::string(arguments.label(0, "gallery_name")),
                                {&probe, 1}, store::deciding_from(options));
  std::vector<Row> rows;
  for (const auto& [face, box, decision, rank, hit] : answers.front()) {
    Row& row = rows.emplace_back();
    add_cells(row, face);
    for (size_t side = 0; side < 4; ++side)
      add_cells(row, box ? std::optional((*box)[side]) : std::nullopt);
    const std::string candidate = hit ? hit->subject : "";
    add_cells(row, outcome_name(decision),
              decision.outcome == store::Outcome::match ? candidate : "",
              hit ? std::optional(hit->image_id) : std::nullopt, decision.score, decision.threshold,
              decision.reason, rank, candidate);
  }
  return listed_rows(std::move(rows));
}

}  // namespace

void add_decision_functions(const Registry& registry) {
  std::vector<std::string> quality_columns = {"usable INTEGER", "reason TEXT"};
  for (const vision::QualityLimit& limit : vision::quality_limits) {
    quality_columns.push_back(fmt::format("{} REAL", limit.measure));
  }
  quality_columns.emplace_back("novelty REAL");
  registry.add_table({.name = "face_quality",
                      .columns = quality_columns,
                      .parameters = {"image", "model"},
                      .required_parameters = 1,
                      .effects = Effects::reads,
                      .open = registry.opening(quality_rows)});
  registry.add_table({.name = "face_decide",
                      .columns = {"outcome TEXT", "score REAL", "threshold REAL", "reason TEXT"},
                      .parameters = {"reference", "probe", "options"},
                      .required_parameters = 2,
                      .effects = Effects::reads,
                      .open = registry.opening(decision_rows)});
  registry.add_table(
      {.name = "face_identify",
       .columns = {"face INTEGER", "x REAL", "y REAL", "width REAL", "height REAL", "outcome TEXT",
                   "subject TEXT", "image_id INTEGER", "score REAL", "threshold REAL",
                   "reason TEXT", "rank INTEGER", "candidate TEXT"},
       .parameters = {"gallery_name", "probe", "options"},
       .required_parameters = 2,
       .effects = Effects::writes,  // it may save what it computes
       .open = registry.opening(identification_rows)});
}

}  // namespace face::sql
