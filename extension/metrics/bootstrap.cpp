// No resample is sorted or even written out. One pass sums the trials' weights on either side of
// the set's own crossing, for many resamples at once; each resample's crossing is then a short walk
// from there.
#include "metrics/bootstrap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include <xxhash.h>

#include "metrics/equal_error.h"
#include "metrics/rates.h"

namespace face::metrics {
namespace {

constexpr size_t lanes = 64;         // resamples per pass
constexpr uint16_t max_weight = 15;  // exceeded once in 10^13 draws
constexpr size_t trials_per_sum = UINT16_MAX / (max_weight * max_weight);
constexpr size_t trials_between_checks = 1 << 20;

using Weights = std::array<uint16_t, lanes>;
using Sums = std::array<uint64_t, lanes>;

// By subject, for the resamples numbered from `first`.
std::vector<Weights> weights_of(std::span<const std::string> subjects, uint32_t seed, size_t first,
                                Job& job) {
  std::vector<Weights> weights(subjects.size());
  for (size_t subject = 0; subject < weights.size(); ++subject) {
    if (subject % (trials_between_checks / lanes) == 0) job.check();
    for (size_t lane = 0; lane < lanes; ++lane) {
      weights[subject][lane] = subject_weight(subjects[subject], seed, first + lane);
    }
  }
  return weights;
}

// The resamples numbered first ... first + lanes - 1.
class Resamples {
 public:
  Resamples(const ScoreSet& scores, uint32_t seed, size_t first, Job& job)
      : scores_(scores), job_(job), weights_(weights_of(scores.subjects, seed, first, job)) {
    ones_.fill(1);
  }

  std::array<double, lanes> eers() const {
    const double start = crossing_score(scores_);
    const Tally place{count_below(scores_.genuine.scores, start),
                      count_below(scores_.impostor.scores, start)};
    const std::span genuine = scores_.genuine.pairs;
    const std::span impostor = scores_.impostor.pairs;
    const Sums genuine_below = sum(genuine.first(place.genuine));
    const Sums genuine_above = sum(genuine.subspan(place.genuine));
    const Sums impostor_below = sum(impostor.first(place.impostor));
    const Sums impostor_above = sum(impostor.subspan(place.impostor));

    std::array<double, lanes> eers;
    for (size_t lane = 0; lane < lanes; ++lane) {
      job_.check();
      const Tally below{genuine_below[lane], impostor_below[lane]};
      eers[lane] =
          eer(lane, place, below, below + Tally{genuine_above[lane], impostor_above[lane]});
    }
    return eers;
  }

 private:
  // A subject who is on both sides of a trial counts once.
  const Weights& probe_weights(SubjectPair pair) const {
    return pair.probe == pair.gallery ? ones_ : weights_[pair.probe];
  }

  uint64_t weight(SubjectPair pair, size_t lane) const {
    return weights_[pair.gallery][lane] * probe_weights(pair)[lane];
  }

  Sums sum(std::span<const SubjectPair> pairs) const {
    Sums sums = {};
    for (size_t start = 0; start < pairs.size(); start += trials_per_sum) {
      if (start % trials_between_checks < trials_per_sum) job_.check();
      Weights part = {};  // narrow, so that the products below are vectorised
      for (const auto pair : pairs.subspan(start, std::min(trials_per_sum, pairs.size() - start))) {
        const Weights& gallery = weights_[pair.gallery];
        const Weights& probe = probe_weights(pair);
        for (size_t lane = 0; lane < lanes; ++lane) part[lane] += gallery[lane] * probe[lane];
      }
      for (size_t lane = 0; lane < lanes; ++lane) sums[lane] += part[lane];
    }
    return sums;
  }

  // `place` counts the trials below a threshold, and `rejected` is their weight in this resample.
  double eer(size_t lane, Tally place, Tally rejected, Tally all) const {
    if (all.genuine == 0 || all.impostor == 0) return std::numeric_limits<double>::quiet_NaN();
    while (imbalance(rejected, all) >= 0) rejected = rejected - step_down(lane, place);
    for (;;) {
      const Tally before = rejected;
      rejected = rejected + step_up(lane, place);
      if (imbalance(rejected, all) >= 0) return Crossing{before, rejected, all}.interpolated();
    }
  }

  // These move `place` past the trials that have the next score, and return their weight.
  Tally step_up(size_t lane, Tally& place) const {
    const auto next = [](const TrialsOfKind& trials, size_t at) {
      return at < trials.size() ? trials.scores[at] : std::numeric_limits<double>::infinity();
    };
    const double score =
        std::min(next(scores_.genuine, place.genuine), next(scores_.impostor, place.impostor));
    const auto pass = [&](const TrialsOfKind& trials, uint64_t& at) {
      uint64_t passed = 0;
      while (at < trials.size() && trials.scores[at] == score)
        passed += weight(trials.pairs[at++], lane);
      return passed;
    };
    return {pass(scores_.genuine, place.genuine), pass(scores_.impostor, place.impostor)};
  }

  Tally step_down(size_t lane, Tally& place) const {
    const auto previous = [](const TrialsOfKind& trials, size_t at) {
      return at > 0 ? trials.scores[at - 1] : -std::numeric_limits<double>::infinity();
    };
    const double score = std::max(previous(scores_.genuine, place.genuine),
                                  previous(scores_.impostor, place.impostor));
    const auto pass = [&](const TrialsOfKind& trials, uint64_t& at) {
      uint64_t passed = 0;
      while (at > 0 && trials.scores[at - 1] == score) passed += weight(trials.pairs[--at], lane);
      return passed;
    };
    return {pass(scores_.genuine, place.genuine), pass(scores_.impostor, place.impostor)};
  }

  const ScoreSet& scores_;
  Job& job_;
  std::vector<Weights> weights_;  // by subject
  Weights ones_;
};

// The values that are not NaN, ascending; none unless they are the majority.
std::vector<double> usable(std::vector<double> values) {
  const size_t all = values.size();
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::sort(values.begin(), values.end());
  return 2 * values.size() > all ? values : std::vector<double>();
}

Interval central_interval(const std::vector<double>& ascending, double level) {
  const auto outside =
      static_cast<size_t>((1 - level) / 2 * static_cast<double>(ascending.size() - 1));
  return {ascending[outside], ascending[ascending.size() - 1 - outside]};
}

}  // namespace

// Inverts the Poisson distribution at a hash of the subject and the resample.
uint16_t subject_weight(std::string_view subject, uint32_t seed, uint32_t resample) {
  const uint64_t hash =
      XXH3_64bits_withSeed(subject.data(), subject.size(), uint64_t{seed} << 32 | resample);
  double left = static_cast<double>(hash) * 0x1p-64;
  uint16_t weight = 0;
  double chance = std::exp(-1.0);
  while (left >= chance && weight < max_weight) {
    left -= chance;
    chance /= ++weight;
  }
  return weight;
}

std::optional<ResampledRate> resample_eer(const ScoreSet& scores, const Resampling& resampling,
                                          Job& job) {
  const std::optional<double> estimate = eer(scores);
  if (!estimate || scores.subjects.empty()) return std::nullopt;
  const size_t passes = (resampling.resamples + lanes - 1) / lanes;
  std::vector<double> resamples(passes * lanes);
  job.for_each(passes, [&](size_t pass) {
    const std::array eers = Resamples(scores, resampling.seed, pass * lanes, job).eers();
    std::copy(eers.begin(), eers.end(), &resamples[pass * lanes]);
  });
  resamples.resize(resampling.resamples);
  return ResampledRate{*estimate, std::move(resamples),
                       std::min(scores.genuine.size(), scores.impostor.size())};
}

std::optional<ResampledRate> resample_rate(std::span<const PairCounts> counts,
                                           std::span<const std::string> subjects,
                                           const Resampling& resampling, Job& job) {
  uint64_t all_trials = 0;
  uint64_t all_errors = 0;
  for (const PairCounts& count : counts) {
    all_trials += count.trials;
    all_errors += count.errors;
  }
  if (all_trials == 0) return std::nullopt;
  const size_t passes = (resampling.resamples + lanes - 1) / lanes;
  std::vector<double> resamples(passes * lanes);
  job.for_each(passes, [&](size_t pass) {
    const std::vector<Weights> weights = weights_of(subjects, resampling.seed, pass * lanes, job);
    Weights ones;
    ones.fill(1);
    std::array<double, lanes> trials = {};
    std::array<double, lanes> errors = {};
    for (const auto [pair, own_trials, own_errors] : counts) {
      const Weights& gallery = weights[pair.gallery];
      const Weights& probe = pair.probe == pair.gallery ? ones : weights[pair.probe];
      for (size_t lane = 0; lane < lanes; ++lane) {
        const double weight = gallery[lane] * probe[lane];
        trials[lane] += weight * own_trials;
        errors[lane] += weight * own_errors;
      }
    }
    std::ranges::transform(errors, trials, &resamples[pass * lanes], std::divides<>());
  });
  resamples.resize(resampling.resamples);
  return ResampledRate{*share(all_errors, all_trials), std::move(resamples), all_trials};
}

ResampledRate mean(std::span<const ResampledRate> folds) {
  ResampledRate total{0, std::vector<double>(folds.front().resamples.size()), 0};
  for (const ResampledRate& fold : folds) {
    total.estimate += fold.estimate / folds.size();
    for (size_t i = 0; i < fold.resamples.size(); ++i) {
      total.resamples[i] += fold.resamples[i] / folds.size();
    }
    total.scarcer_scores += fold.scarcer_scores;
  }
  return total;
}

std::optional<Interval> interval(const ResampledRate& eer, double level) {
  const std::vector<double> values = usable(eer.resamples);
  if (values.empty()) return std::nullopt;
  const Interval central = central_interval(values, level);
  // Resampling cannot find an error in trials that had none, yet no errors in n trials only bound
  // the rate by this (Clopper-Pearson).
  const double unseen =
      1 - std::pow((1 - level) / 2, 1.0 / static_cast<double>(eer.scarcer_scores));
  return Interval{std::min(central.low, eer.estimate),
                  std::max({central.high, eer.estimate, unseen})};
}

std::optional<Difference> difference(const ResampledRate& first, const ResampledRate& second,
                                     double level) {
  std::vector<double> differences(first.resamples.size());
  std::transform(first.resamples.begin(), first.resamples.end(), second.resamples.begin(),
                 differences.begin(), std::minus<>());
  const std::vector<double> values = usable(std::move(differences));
  if (values.empty()) return std::nullopt;
  const size_t tail = std::min(count_up_to(values, 0), values.size() - count_below(values, 0));
  return Difference{first.estimate - second.estimate, central_interval(values, level),
                    std::min(1.0, 2 * (tail + 1.0) / (values.size() + 1.0))};
}

}  // namespace face::metrics
