#include "methods/fusion/combiner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "methods/fusion/weights.h"
#include "support/random.h"

namespace face::methods {
namespace {

// Other subjects score beyond the evidence's range. Cutting them off at 0 and 1 would tie the best
// candidates, so the ends bend instead.
double within_unit_range(double confidence) {
  constexpr double margin = 0.02;
  const auto bend = [](double near_zero) { return margin * margin / (2 * margin - near_zero); };
  if (confidence < margin) return bend(confidence);
  return confidence > 1 - margin ? 1 - bend(1 - confidence) : confidence;
}

double apply(FusionRule rule, std::span<double> values) {
  switch (rule) {
    case FusionRule::product:
      return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies());
    case FusionRule::max:
      return std::ranges::max(values);
    case FusionRule::min:
      return std::ranges::min(values);
    case FusionRule::median:
      std::ranges::sort(values);
      return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
    default:
      return std::accumulate(values.begin(), values.end(), 0.0);
  }
}

Calibration scale_to_unit_range(double lowest, double highest) {
  const double range = highest - lowest;
  return range > 1e-9 ? Calibration{1 / range, -lowest / range} : Calibration{0, 0.5};
}

Matrix confidences_of(const Combiner& combiner, const Evidence& evidence) {
  Matrix confidences = evidence.scores;
  for (Index member = 0; member < confidences.rows(); ++member) {
    const Calibration& line = combiner.inputs[member].confidence;
    confidences.row(member) = line.slope * confidences.row(member).array() + line.intercept;
  }
  return confidences;
}

// The trials, by the two folds that their subjects are in.
std::map<std::pair<int, int>, std::vector<int>> group_by_folds(std::span<const Trial> trials,
                                                               uint64_t seed) {
  constexpr int folds = 8;
  int subjects = 0;
  for (const Trial& trial : trials) {
    subjects = std::max({subjects, trial.gallery_subject + 1, trial.probe_subject + 1});
  }
  std::vector<int> fold_of(subjects);
  for (int subject = 0; subject < subjects; ++subject) fold_of[subject] = subject % folds;
  Random(seed).shuffle(fold_of);

  std::map<std::pair<int, int>, std::vector<int>> groups;
  for (int i = 0; i < std::ssize(trials); ++i) {
    groups[std::minmax(fold_of[trials[i].gallery_subject], fold_of[trials[i].probe_subject])]
        .push_back(i);
  }
  return groups;
}

}  // namespace

std::vector<std::string_view> fusion_rule_names() {
  return {"weighted", "sum", "product", "max", "min", "median"};
}

Combiner Combiner::fit(FusionRule rule, std::span<const double> weights, const Evidence& evidence) {
  Combiner combiner{rule};
  for (const auto scores : evidence.scores.rowwise()) {
    combiner.inputs.push_back({scale_to_unit_range(scores.minCoeff(), scores.maxCoeff())});
  }
  if (rule != FusionRule::weighted) return combiner;

  const Vector chosen = weights.empty()
                            ? learn_weights(confidences_of(combiner, evidence), evidence.trials)
                            : Vector::Map(weights.data(), std::ssize(weights));
  for (Index member = 0; member < chosen.size(); ++member) {
    combiner.inputs[member].weight = chosen[member] / chosen.sum();
  }
  return combiner;
}

double Combiner::operator()(std::span<const double> scores) const {
  std::array<double, most_members> values{};
  for (size_t member = 0; member < inputs.size(); ++member) {
    const double confidence = inputs[member].confidence(scores[member]);
    values[member] =
        is_linear() ? inputs[member].weight * confidence : within_unit_range(confidence);
  }
  return calibration(apply(rule, std::span(values).first(inputs.size())));
}

std::vector<Trial> Combiner::combine(const Evidence& evidence) const {
  std::vector<Trial> trials = evidence.trials;
  for (Index i = 0; i < std::ssize(trials); ++i) {
    trials[i].score = (*this)({evidence.scores.col(i).data(), inputs.size()});
  }
  return trials;
}

std::vector<Trial> Combiner::combine_held_out(const Evidence& evidence, uint64_t seed) const {
  // About their means, so that other weights do not also shift the score.
  Matrix confidences = confidences_of(*this, evidence);
  confidences.colwise() -= Vector(confidences.rowwise().mean());
  const Vector mean_scores = evidence.scores.rowwise().mean();
  const double mean = (*this)({mean_scores.data(), inputs.size()});

  std::vector<Trial> trials = evidence.trials;
  const auto groups = group_by_folds(trials, seed);
  for (const auto& [folds, tested] : groups) {
    std::vector<int> columns;
    for (const auto& [others, group] : groups) {
      if (others.first == folds.first || others.first == folds.second) continue;
      if (others.second == folds.first || others.second == folds.second) continue;
      columns.insert(columns.end(), group.begin(), group.end());
    }
    std::vector<Trial> training(columns.size());
    std::ranges::transform(columns, training.begin(), [&](int i) { return trials[i]; });
    const Vector weights = learn_weights(confidences(Eigen::all, columns), training);
    for (const int i : tested) trials[i].score = mean + weights.dot(confidences.col(i));
  }
  return trials;
}

void Combiner::write(ByteWriter& writer) const {
  writer.value(rule);
  writer.value(calibration);
  for (const Input& input : inputs) writer.value(input);
}

Combiner Combiner::read(ByteReader& reader, size_t members) {
  const auto number = [&] {
    const auto value = reader.value<double>();
    reader.require(std::abs(value) <= 1e15, "a fusion's scale or weight is out of range");
    return value;
  };
  Combiner combiner{reader.value<FusionRule>()};
  reader.require(combiner.rule <= FusionRule::median, "it has an unknown rule");
  combiner.calibration = {number(), number()};
  for (size_t member = 0; member < members; ++member) {
    combiner.inputs.push_back({{number(), number()}, number()});
  }
  return combiner;
}

}  // namespace face::methods
