// face_evaluate: a protocol's scores, with the columns of face_scores.
#include "store/evaluation.h"

#include "sql/install.h"
#include "sql/registry.h"

namespace face::sql {
namespace {

enum Column {
  fold,
  split,
  pose,
  gallery_id,
  probe_id,
  gallery_subject,
  probe_subject,
  score,
  genuine
};

store::EvaluationRequest request_in(const Arguments& arguments) {
  store::EvaluationRequest request{std::string(arguments.text(0, "protocol")),
                                   std::string(arguments.text(1, "method")), arguments.options(2)};
  if (arguments.has(3) && !arguments.is_null(3)) {
    request.model = arguments.text(3, "model");
    if (request.options.dump() != "{}") {
      throw Error("options are for training, and a stored model is already trained");
    }
  }
  return request;
}

class EvaluationRows : public Rows {
 public:
  EvaluationRows(store::Session& session, const Arguments& arguments)
      : evaluation_(session, request_in(arguments)) {}

  bool next() override { return evaluation_.next(); }

  void column(int index, Result result) const override {
    const store::ScoredTrial& trial = evaluation_.trial();
    switch (static_cast<Column>(index)) {
      case fold:
        return result.set(evaluation_.fold());
      case split:
        return result.set(evaluation_.split());
      case pose:
        return result.set(evaluation_.probe_pose());
      case gallery_id:
        return result.set(trial.gallery_id);
      case probe_id:
        return result.set(evaluation_.probe().id());
      case gallery_subject:
        return result.set(trial.gallery_subject);
      case probe_subject:
        return result.set(evaluation_.probe().subject);
      case score:
        return result.set(trial.score);
      case genuine:
        return result.set(trial.gallery_subject == evaluation_.probe().subject);
    }
  }

 private:
  store::Evaluation evaluation_;
};

}  // namespace

void add_evaluation_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_table(
      {.name = "face_evaluate",
       .columns = {"fold TEXT", "split TEXT", "pose TEXT", "gallery_id INTEGER", "probe_id INTEGER",
                   "gallery_subject TEXT", "probe_subject TEXT", "score REAL", "genuine INTEGER"},
       .parameters = {"protocol", "method", "options", "model"},
       .required_parameters = 2,
       .effects = Effects::reads,
       .open = [&](const Arguments& arguments, const Arguments&) {
         return std::make_unique<EvaluationRows>(session, arguments);
       }});
}

}  // namespace face::sql
