// face_split, face_evaluate and face_run: making a protocol, scoring it, and storing that as a run.
#include <nlohmann/json.hpp>

#include "evaluation/protocol_scores.h"
#include "evaluation/runs.h"
#include "evaluation/split.h"
#include "sql/install.h"
#include "sql/registry.h"

namespace face::sql {
namespace {

enum class TrialColumn {
  fold,
  split,
  pose,
  gallery_id,
  probe_id,
  gallery_subject,
  probe_subject,
  score,
  genuine,
  gallery_label,
  probe_label
};

evaluation::EvaluationRequest request_in(const Arguments& arguments) {
  evaluation::EvaluationRequest request{std::string(arguments.text(0, "protocol")),
                                        std::string(arguments.text(1, "method")),
                                        arguments.options(2)};
  if (arguments.has(3) && !arguments.is_null(3)) request.model = arguments.text(3, "model");
  return request;
}

class EvaluationRows : public TableRows {
 public:
  EvaluationRows(store::Session& session, const Arguments& arguments)
      : evaluation_(session, request_in(arguments)) {}

  bool next() override { return evaluation_.next(); }

  void column(int index, Result result) const override {
    const store::ScoreRow& trial = evaluation_.trial();
    switch (static_cast<TrialColumn>(index)) {
      case TrialColumn::fold:
        return result.set(trial.fold);
      case TrialColumn::split:
        return result.set(trial.split);
      case TrialColumn::pose:
        return result.set_if_known(trial.pose);
      case TrialColumn::gallery_id:
        return result.set(trial.gallery_id);
      case TrialColumn::probe_id:
        return result.set(trial.probe_id);
      case TrialColumn::gallery_subject:
        return result.set(trial.gallery_subject);
      case TrialColumn::probe_subject:
        return result.set(trial.probe_subject);
      case TrialColumn::score:
        return result.set(trial.score);  // SQLite takes a NaN for NULL
      case TrialColumn::genuine:
        return result.set(trial.genuine);
      case TrialColumn::gallery_label:
        return result.set_if_known(trial.gallery_label);
      case TrialColumn::probe_label:
        return result.set_if_known(trial.probe_label);
    }
  }

 private:
  evaluation::ProtocolScores evaluation_;
};

void run_protocol(store::Session& session, const Arguments& arguments, Result result) {
  store::Run run{std::string(arguments.text(0, "run")), std::string(arguments.text(1, "protocol")),
                 std::string(arguments.text(2, "method")), arguments.options(3).dump()};
  if (arguments.has(4) && !arguments.is_null(4)) run.model = arguments.text(4, "model");
  const std::string call = dump_json(
      {"face_run", run.name, run.protocol, run.method, run.options, run.model.value_or("")});
  result.set(std::stoll(answer_once(
      result, call, [&] { return std::to_string(evaluation::store_run(session, run)); })));
}

std::unique_ptr<TableRows> split_rows(store::Session& session, const Options& options) {
  options.allow_only({"dataset", "dev", "folds", "gallery_images", "gallery_pose", "seed",
                      "train_images", "unknown"});
  const evaluation::SplitOptions defaults;
  const evaluation::SplitOptions wanted{
      .dataset = options.text("dataset").value_or(""),
      .folds = static_cast<size_t>(options.integer("folds", 1, 1000).value_or(defaults.folds)),
      .dev = options.flag("dev").value_or(defaults.dev),
      .seed = static_cast<uint64_t>(options.integer("seed", 0, INT64_MAX).value_or(defaults.seed)),
      .gallery_pose = options.text("gallery_pose").value_or(""),
      .gallery_images = static_cast<size_t>(
          options.integer("gallery_images", 1, 1000).value_or(defaults.gallery_images)),
      .unknown = options.number("unknown", 0, 1).value_or(0),
      .train_images = static_cast<size_t>(options.integer("train_images", 1, 1000).value_or(0))};
  const store::Snapshot snapshot(session);
  std::vector<Row> rows;
  for (const evaluation::Members& members :
       split_stored(session.database, wanted).protocol.members) {
    for (const std::string& name : members.images) {
      rows.push_back(
          {members.fold, members.split, members.role,
           session.database.integers("SELECT id FROM main.face_images WHERE name = ?1", name)
               .at(0)});
    }
  }
  return listed_rows(std::move(rows));
}

}  // namespace

void add_evaluation_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_scalar({"face_run", 3, 5, Effects::writes},
                      std::bind_front(run_protocol, std::ref(session)));
  registry.add_table({"face_split",
                      {"fold TEXT", "split TEXT", "role TEXT", "image_id INTEGER"},
                      {"options"},
                      0,
                      Effects::reads,
                      [&](const Arguments& arguments, const Arguments&) {
                        return split_rows(session, arguments.options(0));
                      }});
  registry.add_table(
      {.name = "face_evaluate",
       .columns = {"fold TEXT", "split TEXT", "pose TEXT", "gallery_id INTEGER", "probe_id INTEGER",
                   "gallery_subject TEXT", "probe_subject TEXT", "score REAL", "genuine INTEGER"},
       .parameters = {"protocol", "method", "options", "model"},
       .required_parameters = 2,
       .effects = Effects::reads,
       .open =
           [&](const Arguments& arguments, const Arguments&) {
             return std::make_unique<EvaluationRows>(session, arguments);
           },
       .hidden_columns = {"gallery_label TEXT", "probe_label TEXT"}});
}

}  // namespace face::sql
