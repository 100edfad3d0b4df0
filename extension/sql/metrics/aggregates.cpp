// The aggregates over trials: score_set, eer and genuine_rank; and score_set_merge.
#include <cmath>
#include <limits>

#include "metrics/rank.h"
#include "metrics/score_set.h"
#include "metrics/unsorted_eer.h"
#include "sql/metrics/functions.h"

namespace face::sql {
namespace {

constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

// Calls add(score, genuine) for the first two arguments, with no_score for a NULL score. A row
// whose `genuine` is NULL is not a trial.
template <typename Add>
void read_trial(const Arguments& arguments, Add add) {
  const Type score_type = arguments.type(0);
  const Type genuine_type = arguments.type(1);
  if (score_type == Type::real && genuine_type == Type::integer) [[likely]] {
    const int64_t genuine = sqlite3_value_int64(arguments.value(1));
    if (genuine == 0 || genuine == 1)
      return add(sqlite3_value_double(arguments.value(0)), genuine == 1);
  }
  const double score = score_type == Type::null ? no_score : arguments.number(0, "score");
  if (genuine_type != Type::null) add(score, arguments.truth(1, "genuine"));
}

// Skips failures to acquire.
template <typename Metric>
void add_scored_trial(const Arguments& arguments, Metric& metric) {
  read_trial(arguments, [&](double score, bool genuine) {
    if (!std::isnan(score)) metric.add(score, genuine);
  });
}

class MakesScoreSet : public Aggregate {
 public:
  void finish(Result result) override {
    Bytes blob = std::move(builder).finish().serialise();
    const size_t limit =
        sqlite3_limit(sqlite3_context_db_handle(result.context()), SQLITE_LIMIT_LENGTH, -1);
    if (blob.size() > limit) {
      throw Error(
          "the score set takes {} bytes, over SQLite's limit of {}; leave out the subjects, or use "
          "eer(score, genuine) or sqlite-face report, which have no limit",
          blob.size(), limit);
    }
    result.set(std::move(blob));
  }

  metrics::ScoreSetBuilder builder;
};

class ScoreSetOfTrials : public MakesScoreSet {
 public:
  void step(const Arguments& arguments) override {
    read_trial(arguments, [&](double score, bool genuine) {
      if (!arguments.has(2) || arguments.is_null(2) || arguments.is_null(3)) {
        return builder.add(score, genuine);
      }
      builder.add(score, genuine, arguments.label(2, "gallery_subject"),
                  arguments.label(3, "probe_subject"));
    });
  }
};

class ScoreSetOfSets : public MakesScoreSet {
 public:
  void step(const Arguments& arguments) override {
    if (!arguments.is_null(0))
      builder.add(metrics::ScoreSet::parse(score_set_argument(arguments, 0)));
  }
};

class Eer : public Aggregate {
 public:
  void step(const Arguments& arguments) override { add_scored_trial(arguments, eer_); }
  void finish(Result result) override { result.set(std::move(eer_).finish()); }

 private:
  metrics::UnsortedEer eer_;
};

class GenuineRank : public Aggregate {
 public:
  void step(const Arguments& arguments) override { add_scored_trial(arguments, rank_); }
  void finish(Result result) override { result.set(rank_.rank()); }

 private:
  metrics::GenuineRank rank_;
};

template <typename Group>
void add(const Registry& registry, const char* name, int arguments) {
  registry.add_aggregate({name, arguments, arguments, Effects::pure},
                         [] { return std::make_unique<Group>(); });
}

}  // namespace

void add_trial_aggregates(const Registry& registry) {
  add<ScoreSetOfTrials>(registry, "score_set", 2);
  add<ScoreSetOfTrials>(registry, "score_set", 4);
  add<ScoreSetOfSets>(registry, "score_set_merge", 1);
  add<Eer>(registry, "eer", 2);
  add<GenuineRank>(registry, "genuine_rank", 2);
}

}  // namespace face::sql
