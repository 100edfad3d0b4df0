#include "methods/framework/pair_model.h"

#include <algorithm>
#include <cmath>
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

Half join(const std::vector<Term>& terms, Half Term::*side) {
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

double combine(Rule rule, std::span<const double> scores) {
  if (rule == Rule::sum) return mean_posterior_as_log_odds(scores);
  if (rule == Rule::min) return std::ranges::min(scores);
  if (rule == Rule::max) return std::ranges::max(scores);
  return std::accumulate(scores.begin(), scores.end(), 0.0);
}

}  // namespace face::methods
