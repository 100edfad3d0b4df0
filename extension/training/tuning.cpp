#include "training/tuning.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "training/paired_test.h"

namespace face::methods {
namespace {

constexpr size_t most_pairs = 4;

// A few pairs that span the changes of pose, with real genuine pairs if any has them.
std::vector<size_t> pairs_to_tune_on(const ViewTable& views, std::span<const PlannedPair> plan) {
  std::vector<std::pair<double, size_t>> ranked;
  for (size_t i = 0; i < plan.size(); ++i) {
    if (plan[i].needs_stand_ins && has_real_pair(plan)) continue;
    const ViewPair pair = plan[i].views;
    ranked.emplace_back(distance(views.angles(pair.gallery), views.angles(pair.probe)), i);
  }
  std::ranges::sort(ranked);
  std::vector<size_t> pairs(std::min(most_pairs, ranked.size()));
  for (size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = ranked[(2 * i + 1) * ranked.size() / (2 * pairs.size())].second;
  }
  return pairs;
}

// What one candidate costs each held-out subject. Both measures follow the error that they stand
// for, but are less noisy, since they tell a near miss from a far one.
class Losses {
 public:
  // For the equal error rate: the root of the false-match rate at which a genuine trial passes.
  // For the rank-1 rate: the logarithm of its rank.
  void add(std::span<const Trial> trials, bool identifies) {
    std::vector<double> impostors;
    for (const Trial& trial : trials) {
      if (!trial.genuine()) impostors.push_back(trial.score);
    }
    if (impostors.empty()) return;
    std::ranges::sort(impostors);
    for (const Trial& trial : trials) {
      if (!trial.genuine()) continue;
      const auto above = impostors.end() - std::ranges::lower_bound(impostors, trial.score);
      const double rate = static_cast<double>(above) / static_cast<double>(impostors.size());
      by_subject_[trial.probe_subject].push_back(identifies ? std::log(trial.rank)
                                                            : std::sqrt(rate));
      ++count_;
    }
  }

  // Whether the mean gain over subjects exceeds so many standard errors. A candidate that could not
  // be trained in some fold has fewer trials, and loses.
  bool beats(const Losses& other, double standard_errors) const {
    if (count_ != other.count_) return count_ > other.count_;
    std::map<int, double> gains;
    for (const auto& [subject, losses] : by_subject_) {
      const auto theirs = other.by_subject_.find(subject);
      if (theirs != other.by_subject_.end()) {
        gains[subject] = as_array(theirs->second).mean() - as_array(losses).mean();
      }
    }
    return gains_surely(gains, standard_errors);
  }

 private:
  static Eigen::Map<const Eigen::ArrayXd> as_array(const std::vector<double>& values) {
    return {values.data(), std::ssize(values)};
  }

  std::map<int, std::vector<double>> by_subject_;
  size_t count_ = 0;
};

class Search {
 public:
  Search(const Tuning& tuning, Candidate start, Job& job)
      : tuning_(tuning),
        job_(job),
        pairs_(pairs_to_tune_on(tuning.views, tuning.plan)),
        best_(std::move(start)) {}

  const Candidate& best() const { return best_; }

  void vary(const Setting& setting) {
    const auto& values = setting.candidates;
    const Index start = std::ranges::find(values, setting.fixed) - values.begin();
    for (const Index step : {1, -1}) {
      Index next = start + step;
      while (next >= 0 && next < std::ssize(values) && adopt_if_better(setting, values[next])) {
        next += step;
      }
      if (next != start + step) return;
    }
  }

 private:
  Losses losses_of(const Candidate& candidate) const {
    Losses losses;
    for (const auto& trials :
         candidate.validation->trials(pairs_, candidate.settings, Purpose::tuning, job_)) {
      losses.add(trials, tuning_.recipe.identifies);
    }
    return losses;
  }

  bool adopt_if_better(const Setting& setting, const std::string& value) {
    if (!best_losses_) best_losses_ = losses_of(best_);
    const Settings settings(best_.settings.options().with(setting.name, value));
    Candidate candidate = CropSettings::of(settings) == CropSettings::of(best_.settings)
                              ? Candidate{settings, best_.validation}
                              : tuning_.with_new_crops(settings);
    Losses losses = losses_of(candidate);
    // A verifier's fixed values are hard to beat, so a gain within the noise is probably none.
    // Ranks within a small fold are too coarse to pass such a test.
    if (!losses.beats(*best_losses_, tuning_.recipe.identifies ? 0 : 1)) return false;
    best_ = std::move(candidate);
    best_losses_ = std::move(losses);
    return true;
  }

  const Tuning& tuning_;
  Job& job_;
  std::vector<size_t> pairs_;
  Candidate best_;
  std::optional<Losses> best_losses_;
};

}  // namespace

Candidate tune(const Tuning& tuning, Candidate start, Job& job) {
  Search search(tuning, std::move(start), job);
  for (const Setting& setting : tuning.recipe.settings) {
    if (!tuning.given.has(setting.name) && !setting.candidates.empty()) search.vary(setting);
  }
  return search.best();
}

}  // namespace face::methods
