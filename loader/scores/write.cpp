// Trials are inserted as they are read. Those of a group that is already stored are only summed
// into a digest, to be compared with the stored rows' at the end.
#include "loader/scores/write.h"

#include <cmath>

#include <fmt/format.h>
#include <xxhash.h>

#include "loader/formats/manifest.h"
#include "loader/writer.h"
#include "loader/writer/catalogue.h"
#include "metrics/roc.h"
#include "store/db/schema.h"
#include "store/images/intake.h"

namespace face::loader {
namespace {

// Summed over a group, so that order does not matter.
uint64_t digest_of(const ScoreRow& trial) {
  const double score = std::isnan(trial.score) ? NAN : trial.score + 0.0;
  uint64_t hash = XXH3_64bits_withSeed(&score, sizeof score, trial.genuine ? 1 : 0);
  for (const std::string_view text :
       {trial.gallery_subject, trial.probe_subject, trial.gallery_label, trial.probe_label}) {
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  }
  return hash;
}

class ScoreWriter {
 public:
  ScoreWriter(store::Database& database, bool replace)
      : database_(database), replace_(replace), inserter_(database) {}

  void add(const ScoreRow& trial) {
    Progress& group = groups_.of(trial, [&] { return start_group(trial); });
    group.scores->add(trial.score, trial.genuine);
    if (group.stored_digest) {
      group.digest += digest_of(trial);
      return;
    }
    inserter_.add(trial);
    ++summary_.added;
  }

  ScoreImport finish(const ScoreFiles& request) && {
    inserter_.flush();
    for (auto& [name, builder] : scores_) {
      store::record_run(database_, {name.first});
      const metrics::ScoreSet set = std::move(builder).finish();
      const metrics::Scores scores = set;
      check_plausible(request, name.first, scores.genuine.size(), metrics::auc(scores));
      summary_.sets.push_back({name.first, name.second, scores.genuine.size(),
                               scores.impostor.size(), scores.failures, metrics::eer(scores)});
    }
    for (const auto& [name, group] : groups_.groups) {
      if (group.stored_digest.value_or(group.digest) == group.digest) continue;
      throw Error(
          "run {} already holds other {} scores; pass --replace, or another --run, --split "
          "or --fold",
          quote(std::get<0>(name)), std::get<1>(name));
    }
    return std::move(summary_);
  }

 private:
  struct Progress {
    metrics::ScoreSetBuilder* scores;
    std::optional<uint64_t> stored_digest;
    uint64_t digest = 0;
  };

  Progress start_group(const ScoreRow& trial) {
    if (replace_) store::delete_group(database_, trial);
    Progress group{&scores_[{std::string(trial.run), std::string(trial.split)}]};
    store::for_each_in_group(database_, trial, [&](const ScoreRow& stored) {
      group.stored_digest = group.stored_digest.value_or(0) + digest_of(stored);
    });
    return group;
  }

  store::Database& database_;
  bool replace_;
  store::ScoreInserter inserter_;
  ByGroup<Progress> groups_;
  std::map<std::pair<std::string, std::string>, metrics::ScoreSetBuilder>
      scores_;  // by run and split
  ScoreImport summary_;
};

void write_attributes(store::Session& session, const Dataset& dataset, bool replace) {
  if (dataset.subjects.empty()) return;
  for (const auto& [subject, attributes] : dataset.subjects) {
    store::add_subject(session.database, subject);
  }
  write(session, dataset,
        {.on_conflict = replace ? OnConflict::replace : OnConflict::refuse,
         .conflict_advice = "--replace to take these files' values"});
}

}  // namespace

ScoreImport import_scores(store::Session& session, const ScoreFiles& request, bool replace) {
  store::Transaction transaction(session.database);
  store::create_schema(session.database);
  ScoreWriter writer(session.database, replace);
  const Catalogue catalogue(session.database);
  const auto find_image = [&](std::string_view label) -> std::optional<StoredImage> {
    const std::optional<ImageKey> key = catalogue.find(image_name(request.dataset, label));
    if (!key || catalogue.subject(*key).empty()) return std::nullopt;
    return {{key->number, catalogue.subject(*key)}};
  };
  const Dataset dataset = read_scores(
      request, [&](const ScoreRow& trial) { writer.add(trial); },
      catalogue.empty() ? FindImage() : find_image);
  ScoreImport summary = std::move(writer).finish(request);
  summary.notes = dataset.notes;
  write_attributes(session, dataset, replace);
  transaction.commit();
  return summary;
}

}  // namespace face::loader
