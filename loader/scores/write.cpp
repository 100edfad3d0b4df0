// Trials are inserted as they are read. Those of a group that is already stored are only summed
// into a digest, to be compared with the stored rows' at the end.
#include "loader/scores/write.h"

#include <cmath>

#include <fmt/format.h>
#include <xxhash.h>

#include "loader/writer.h"
#include "metrics/roc.h"
#include "store/schema.h"

namespace face::loader {
namespace {

constexpr std::string_view in_group =
    " FROM main.face_scores WHERE run = ?1 AND split = ?2"
    " AND fold IS nullif(?3, '') AND pose IS nullif(?4, '')";

std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Summed over a group, so that order does not matter.
uint64_t digest_of(const Trial& trial) {
  const double score = std::isnan(trial.score) ? NAN : trial.score + 0.0;
  uint64_t hash = XXH3_64bits_withSeed(&score, sizeof score, trial.genuine ? 1 : 0);
  for (const std::string_view text :
       {trial.gallery_subject, trial.probe_subject, trial.gallery_label, trial.probe_label}) {
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  }
  return hash;
}

// Inserts many rows with each statement, since starting one costs as much as inserting a row.
class Inserter {
 public:
  explicit Inserter(store::Database& database) : statement_(database.prepare(sql())) {}

  void add(const Trial& trial) {
    if (bound_ == 0) statement_.bind();
    // SQLite stores a NaN as NULL.
    statement_.bind_more(or_null(trial.run), or_null(trial.split), or_null(trial.fold),
                         or_null(trial.pose), or_null(trial.gallery_subject),
                         or_null(trial.probe_subject), or_null(trial.gallery_label),
                         or_null(trial.probe_label), trial.score, trial.genuine);
    bound_ = (bound_ + 1) % rows;
    if (bound_ == 0) statement_.run();
  }

  // Fills the last batch with rows that have no run, which the statement skips.
  void flush() {
    while (bound_ > 0) add({});
  }

 private:
  static constexpr size_t rows = 256;

  static std::string sql() {
    return fmt::format(
        "INSERT INTO main.face_scores (run, split, fold, pose, gallery_subject, probe_subject,"
        " gallery_label, probe_label, score, genuine) SELECT * FROM (VALUES {}) WHERE +column1 "
        "NOTNULL",
        fmt::join(std::vector<std::string_view>(rows, "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"), ", "));
  }

  store::Statement statement_;
  size_t bound_ = 0;
};

class Writer {
 public:
  Writer(store::Database& database, bool replace)
      : database_(database), replace_(replace), inserter_(database) {}

  void add(const Trial& trial) {
    Group& group = groups_.of(trial, [&] { return start_group(trial); });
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
  struct Group {
    metrics::ScoreSetBuilder* scores;
    std::optional<uint64_t> stored_digest;
    uint64_t digest = 0;
  };

  store::Statement on_group(std::string_view start, const Trial& trial) {
    return database_.query(fmt::format("{}{}", start, in_group), trial.run, trial.split, trial.fold,
                           trial.pose);
  }

  Group start_group(const Trial& trial) {
    if (replace_) on_group("DELETE", trial).run();
    Group group{&scores_[{std::string(trial.run), std::string(trial.split)}]};
    for (auto row = on_group("SELECT score, genuine, gallery_subject, probe_subject, gallery_label,"
                             " probe_label",
                             trial);
         row.step();) {
      const Trial stored{row.is_null(0) ? NAN : row.real(0),
                         row.integer(1) != 0,
                         row.text(2),
                         row.text(3),
                         row.text(4),
                         row.text(5)};
      group.stored_digest = group.stored_digest.value_or(0) + digest_of(stored);
    }
    return group;
  }

  store::Database& database_;
  bool replace_;
  Inserter inserter_;
  ByGroup<Group> groups_;
  std::map<std::pair<std::string, std::string>, metrics::ScoreSetBuilder>
      scores_;  // by run and split
  ScoreImport summary_;
};

void write_attributes(store::Session& session, const Dataset& dataset, bool replace) {
  if (dataset.subjects.empty()) return;
  for (const auto& [subject, attributes] : dataset.subjects) {
    session.database.run("INSERT OR IGNORE INTO main.face_subjects (name) VALUES (?)", subject);
  }
  write(session, dataset, {.on_conflict = replace ? OnConflict::replace : OnConflict::refuse});
}

}  // namespace

ScoreImport import_scores(store::Session& session, const ScoreFiles& request, bool replace) {
  store::Transaction transaction(session.database);
  store::create_schema(session.database);
  Writer writer(session.database, replace);
  const Dataset dataset = read_scores(request, [&](const Trial& trial) { writer.add(trial); });
  ScoreImport summary = std::move(writer).finish(request);
  summary.notes = dataset.notes;
  write_attributes(session, dataset, replace);
  transaction.commit();
  return summary;
}

}  // namespace face::loader
