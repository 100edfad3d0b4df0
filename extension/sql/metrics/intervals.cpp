// eer_interval, mean_eer_interval and eer_difference.
#include <vector>

#include "metrics/bootstrap.h"
#include "sql/metrics/functions.h"

namespace face::sql {
namespace {

using metrics::ResampledRate;
using metrics::Resampling;

Resampling resampling_argument(const Arguments& arguments, size_t index) {
  const Options options = arguments.options(index);
  options.allow_only({"level", "resamples", "seed"});
  Resampling resampling;
  resampling.level = options.number("level", 0.5, 0.999).value_or(resampling.level);
  resampling.resamples = options.integer("resamples", 100, 100'000).value_or(resampling.resamples);
  resampling.seed = options.integer("seed", 0, UINT32_MAX).value_or(resampling.seed);
  return resampling;
}

std::optional<ResampledRate> resample(store::Session& session, const Arguments& arguments,
                                      size_t index, const Resampling& resampling) {
  if (arguments.is_null(index)) return std::nullopt;
  Job job = session.job();
  const auto scores = metrics::ScoreSet::parse(score_set_argument(arguments, index));
  return metrics::resample_eer(scores, resampling, job);
}

void set_interval(Result result, const ResampledRate& eer, double level) {
  if (const auto interval = metrics::interval(eer, level)) {
    result.set(json_numbers({{"eer", eer.estimate},
                             {"low", interval->low},
                             {"high", interval->high},
                             {"level", level}}));
  }
}

class MeanEerInterval : public Aggregate {
 public:
  explicit MeanEerInterval(store::Session& session) : session_(session) {}

  void step(const Arguments& arguments) override {
    if (arguments.is_null(0)) return;
    const Resampling resampling = resampling_argument(arguments, 1);
    if (resampling_.value_or(resampling) != resampling) throw Error("options differ between rows");
    resampling_ = resampling;
    std::optional<ResampledRate> fold = resample(session_, arguments, 0, resampling);
    complete_ = complete_ && fold;
    if (fold) folds_.push_back(std::move(*fold));
  }

  void finish(Result result) override {
    if (resampling_ && complete_) set_interval(result, metrics::mean(folds_), resampling_->level);
  }

 private:
  store::Session& session_;
  std::optional<Resampling> resampling_;
  std::vector<ResampledRate> folds_;
  bool complete_ = true;
};

void eer_interval(store::Session& session, const Arguments& arguments, Result result) {
  const Resampling resampling = resampling_argument(arguments, 1);
  if (const auto eer = resample(session, arguments, 0, resampling)) {
    set_interval(result, *eer, resampling.level);
  }
}

void eer_difference(store::Session& session, const Arguments& arguments, Result result) {
  const Resampling resampling = resampling_argument(arguments, 2);
  const auto first = resample(session, arguments, 0, resampling);
  const auto second = resample(session, arguments, 1, resampling);
  if (!first || !second) return;
  if (const auto difference = metrics::difference(*first, *second, resampling.level)) {
    result.set(json_numbers({{"difference", difference->estimate},
                             {"low", difference->interval.low},
                             {"high", difference->interval.high},
                             {"level", resampling.level},
                             {"p_value", difference->p_value}}));
  }
}

}  // namespace

void add_interval_functions(const Registry& registry) {
  const auto session = std::ref(registry.session());
  registry.add_scalar({"eer_interval", 1, 2, Effects::pure},
                      std::bind_front(eer_interval, session));
  registry.add_scalar({"eer_difference", 2, 3, Effects::pure},
                      std::bind_front(eer_difference, session));
  registry.add_aggregate({"mean_eer_interval", 1, 2, Effects::pure},
                         [session] { return std::make_unique<MeanEerInterval>(session); });
}

}  // namespace face::sql
