#include "training/held_out.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "metrics/score_set.h"
#include "support/random.h"

namespace face::methods {
namespace {

class Spread {
 public:
  void add_impostors(std::span<const Trial> trials, const Calibration& line = {}) {
    for (const Trial& trial : trials) {
      if (!trial.genuine()) scores_.push_back(line(trial.score));
    }
  }

  std::optional<Calibration> line_to(const Spread& other) const {
    constexpr size_t fewest = 6;
    if (scores_.size() < fewest || other.scores_.size() < fewest) return std::nullopt;
    if (deviation() <= 1e-6 * std::abs(mean()) || other.deviation() == 0) return std::nullopt;
    const double slope = other.deviation() / deviation();
    return Calibration{slope, other.mean() - slope * mean()};
  }

 private:
  auto array() const { return Eigen::ArrayXd::Map(scores_.data(), std::ssize(scores_)); }
  double mean() const { return array().mean(); }
  double deviation() const { return std::sqrt((array() - mean()).square().mean()); }

  std::vector<double> scores_;
};

double threshold_at_one_percent(std::span<const std::vector<Trial>> pairs,
                                std::span<const std::optional<Calibration>> lines) {
  std::vector<double> impostors;
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const Trial& trial : pairs[i]) {
      if (lines[i] && !trial.genuine()) impostors.push_back((*lines[i])(trial.score));
    }
  }
  const auto place = impostors.end() - 1 - std::ssize(impostors) / 100;
  std::ranges::nth_element(impostors, place);
  return *place;
}

}  // namespace

std::vector<Comparison> choose_comparisons(std::span<const Label> gallery,
                                           std::span<const Label> probe, size_t most_impostors) {
  const double share =
      static_cast<double>(most_impostors) / static_cast<double>(gallery.size() * probe.size() + 1);
  Random random(0);
  std::vector<Comparison> comparisons;
  for (Index i = 0; i < std::ssize(gallery); ++i) {
    for (Index j = 0; j < std::ssize(probe); ++j) {
      if (gallery[i].photo == probe[j].photo) continue;
      if (gallery[i].subject != probe[j].subject && random.uniform() > share) continue;
      comparisons.push_back({i, j});
    }
  }
  return comparisons;
}

bool can_calibrate(std::span<const Trial> trials) {
  std::set<int> subjects;
  for (const Trial& trial : trials) {
    if (trial.genuine()) subjects.insert(trial.probe_subject);
  }
  return subjects.size() >= min_subjects && has_both_classes(trials);
}

std::vector<std::optional<Calibration>> calibrate_pairs(std::span<const std::vector<Trial>> pairs) {
  std::vector<std::optional<Calibration>> lines(pairs.size());
  Spread calibrated;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (!can_calibrate(pairs[i])) continue;
    calibrated.add_impostors(pairs[i], lines[i].emplace(fit_calibration(pairs[i]).calibration));
  }
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (lines[i]) continue;
    Spread own;
    own.add_impostors(pairs[i]);
    lines[i] = own.line_to(calibrated);
  }
  return lines;
}

void let_photos_match_themselves(std::span<const std::vector<Trial>> pairs,
                                 std::span<const std::vector<double>> self_scores,
                                 std::span<std::optional<Calibration>> lines) {
  constexpr double headroom = 1.5;  // for other faces, and for the threshold's own rise
  constexpr double steepest = 4;
  const double wanted = headroom * threshold_at_one_percent(pairs, lines);
  std::vector steeper(lines.begin(), lines.end());
  std::vector<double> reached(lines.size(), -HUGE_VAL);
  for (size_t i = 0; i < self_scores.size(); ++i) {
    if (!lines[i] || self_scores[i].empty()) continue;
    const double weakest = (*lines[i])(std::ranges::min(self_scores[i]));
    if (weakest <= 0 || weakest >= wanted) continue;
    const double factor = std::min(wanted / weakest, steepest);
    steeper[i] = {factor * lines[i]->slope, factor * lines[i]->intercept};
    reached[i] = factor * weakest;
  }
  const double threshold = threshold_at_one_percent(pairs, steeper);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (reached[i] > threshold) lines[i] = steeper[i];
  }
}

Bytes held_out_score_set(std::span<const std::vector<Trial>> pairs,
                         std::span<const std::optional<Calibration>> lines,
                         std::span<const std::string> subjects) {
  size_t total = 0;
  for (const auto& trials : pairs) total += trials.size();
  Random random(0);
  metrics::ScoreSetBuilder scores;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (!lines[i]) continue;
    for (const Trial& trial : pairs[i]) {
      if (random.below(total) >= most_held_out_scores) continue;
      scores.add((*lines[i])(trial.score), trial.genuine(), subjects[trial.gallery_subject],
                 subjects[trial.probe_subject]);
    }
  }
  return std::move(scores).finish().serialise();
}

}  // namespace face::methods
