#include "evaluation/runs.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "evaluation/protocol_scores.h"
#include "store/db/schema.h"
#include "store/images/measurements.h"

namespace face::evaluation {
namespace {

// What each fold's model says of itself.
struct FoldRecords {
  void add(const std::string& fold, ByteView model, const ScoringOptions& scoring) {
    const methods::ModelInfo info = methods::open_model(model).info;
    std::set<std::string_view> subjects;
    for (const methods::TrainedImage& image : info.images) subjects.insert(image.subject);
    method = info.method;
    options[fold] = Json::parse(info.options);
    options[fold].update(resolved(scoring));
    trained_on[fold] = {{"subjects", subjects.size()}, {"images", info.images.size()}};
  }

  std::string method;
  Json options;
  Json trained_on;
};

// Trials are indexed by both images. Probe by probe, each row would change another page of the
// gallery's index, which SQLite must then journal, and often read again. In blocks, rows share
// pages.
int64_t insert_trials(ProtocolScores& scores, const std::string& run,
                      store::ScoreInserter& inserter) {
  constexpr size_t probes_per_block = 16;
  int64_t count = 0;
  std::vector<store::ScoreRow*> order;
  for (std::vector<store::ScoreRow> block; scores.next_block(probes_per_block, block);
       count += std::ssize(block)) {
    order.resize(block.size());
    std::ranges::iota(order, block.data());
    if (!block.empty() && block.front().gallery_id)
      std::ranges::stable_sort(order, {}, &store::ScoreRow::gallery_id);
    for (store::ScoreRow* trial : order) {
      trial->run = run;
      inserter.add(*trial);
    }
  }
  return count;
}

}  // namespace

int64_t store_run(store::Session& session, const store::Run& run) {
  int64_t trials = 0;
  store::write(session.database, [&] {
    ProtocolScores scores(session,
                          {run.protocol, run.method, Options::parse(run.options), run.model});
    scores.by_pose = true;  // as the report reads them
    FoldRecords folds;
    scores.on_fold = std::bind_front(&FoldRecords::add, &folds);
    store::replace_trials(session.database, run.name, [&](store::ScoreInserter& inserter) {
      trials = insert_trials(scores, run.name, inserter);
    });
    store::record_run(session.database,
                      {run.name, run.protocol, folds.method, dump_json(folds.options), run.model,
                       dump_json(folds.trained_on), scores.overlap().subjects.size(),
                       scores.overlap().photos.size()});
    store::Snapshot snapshot(session);
    store::save_measurements(snapshot);
  });
  return trials;
}

}  // namespace face::evaluation
