#include "evaluation/runs.h"

#include <nlohmann/json.hpp>

#include "evaluation/overlap.h"
#include "store/db/schema.h"
#include "store/images/measurements.h"
#include "store/models/models.h"
#include "support/options.h"

namespace face::evaluation {
namespace {

// Gathers what each fold's model says of itself, while it lives.
class Provenance {
 public:
  explicit Provenance(store::Session& session) : session_(session) {
    session.on_trained = [this](const std::string& fold, ByteView model) { add(fold, model); };
  }
  Provenance(const Provenance&) = delete;
  ~Provenance() { session_.on_trained = {}; }

  store::RunRecord finish(const store::Run& run) {
    Database& database = session_.database;
    Overlap all;
    for (const std::string& fold : fold_names(database, run.protocol)) {
      if (run.model) add(fold, store::read_model(database, *run.model));
      Overlap own = checked_overlap(database, read_fold(database, run.protocol, fold), run.model);
      all.subjects.merge(own.subjects);
      all.photos.merge(own.photos);
    }
    return {run.name,
            run.protocol,
            method_,
            dump_json(options_),
            run.model,
            dump_json(trained_on_),
            all.subjects.size(),
            all.photos.size()};
  }

 private:
  void add(const std::string& fold, ByteView model) {
    const methods::ModelInfo info = methods::open_model(model).info;
    std::set<std::string_view> subjects;
    for (const methods::TrainedImage& image : info.images) subjects.insert(image.subject);
    method_ = info.method;
    options_[fold] = Json::parse(info.options);
    trained_on_[fold] = {{"subjects", subjects.size()}, {"images", info.images.size()}};
  }

  store::Session& session_;
  std::string method_;
  Json options_;
  Json trained_on_;
};

}  // namespace

int64_t store_run(store::Session& session, const store::Run& run) {
  int64_t trials = 0;
  store::write(session.database, [&] {
    Provenance provenance(session);
    trials = store::store_evaluation(session.database, run);
    store::record_run(session.database, provenance.finish(run));
    store::Snapshot snapshot(session);
    store::save_measurements(snapshot);
  });
  return trials;
}

}  // namespace face::evaluation
