#include "model/pair_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace face::methods {
namespace {

// log(exp(a) + exp(b)), without overflow.
double log_add(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// Posteriors round to 0 or 1 long before their logarithms lose a digit.
double mean_posterior_as_log_odds(std::span<const double> scores) {
  double genuine = -std::numeric_limits<double>::infinity();
  double impostor = genuine;
  for (const double score : scores) {
    genuine = log_add(genuine, -log_add(0, -score));
    impostor = log_add(impostor, -log_add(0, score));
  }
  return genuine - impostor;
}

Half join(const std::vector<Term>& terms, Half Term::* side) {
  std::vector<Encoder> vectors;
  std::vector<Encoder> offsets;
  for (const Term& term : terms) {
    if ((term.*side).vector) vectors.push_back((term.*side).vector);
    if ((term.*side).offset) offsets.push_back((term.*side).offset);
  }
  return {Encoder::concatenate(vectors), offsets.empty() ? Encoder() : Encoder::sum(offsets)};
}

}  // namespace

Term negative_squared_distance(const Encoder& gallery, const Encoder& probe) {
  return {.gallery = {gallery.times(2), gallery.squared_length().times(-1)},
          .probe = {probe, probe.squared_length().times(-1)}};
}

Term reversed(Term term) {
  std::swap(term.gallery, term.probe);
  return term;
}

Term sum_of(const std::vector<Term>& terms) {
  Term sum{join(terms, &Term::gallery), join(terms, &Term::probe)};
  for (const Term& term : terms) sum.constant += term.constant;
  return sum;
}

double within_unit_range(double confidence) {
  constexpr double margin = 0.02;
  const auto bend = [](double near_zero) { return margin * margin / (2 * margin - near_zero); };
  if (confidence < margin) return bend(confidence);
  return confidence > 1 - margin ? 1 - bend(1 - confidence) : confidence;
}

double combine(Rule rule, std::span<double> scores) {
  switch (rule) {
    case Rule::total:
      break;
    case Rule::mean_posterior:
      return mean_posterior_as_log_odds(scores);
    case Rule::min:
      return std::ranges::min(scores);
    case Rule::max:
      return std::ranges::max(scores);
    case Rule::product:
      return std::ranges::fold_left(scores, 1.0, std::multiplies());
    case Rule::median:
      std::ranges::sort(scores);
      return std::midpoint(scores[(scores.size() - 1) / 2], scores[scores.size() / 2]);
  }
  return std::ranges::fold_left(scores, 0.0, std::plus());
}

}  // namespace face::methods
