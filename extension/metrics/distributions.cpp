// Sums over the scores. They are kept in long double, where no square of a double overflows.
#include "metrics/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace face::metrics {
namespace {

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// The sum of softplus(sign * score) over ascending scores. Where they lie close together, as most
// of a large set's do, a cubic about their middle is exact to 1e-13 and needs no exp for each.
long double sum_softplus(std::span<const double> scores, double sign) {
  const double range = scores.back() - scores.front();
  if (scores.size() == 1) return softplus(sign * scores.front());
  if (!(range <= 0x1p-9)) {
    const size_t half = scores.size() / 2;
    return sum_softplus(scores.first(half), sign) + sum_softplus(scores.subspan(half), sign);
  }
  const double middle = sign * (scores.front() + range / 2);
  const double slope = 1 / (1 + std::exp(-middle));
  const double square = slope * (1 - slope) / 2;
  const double cube = square * (1 - 2 * slope) / 3;
  double change = 0;
  for (const double score : scores) {
    const double step = sign * score - middle;
    change += step * (slope + step * (square + step * cube));
  }
  return static_cast<long double>(softplus(middle)) * scores.size() + change;
}

}  // namespace

std::optional<Moments> moments(std::span<const double> scores) {
  if (scores.empty() || std::isinf(scores.front()) || std::isinf(scores.back()))
    return std::nullopt;
  // The median is within one deviation of the mean, so sums about it do not cancel.
  const long double median = scores[scores.size() / 2];
  long double sum = 0;
  long double squares = 0;
  for (const double score : scores) {
    sum += score - median;
    squares += (score - median) * (score - median);
  }
  const long double offset = sum / scores.size();
  return Moments{static_cast<double>(median + offset),
                 static_cast<double>(std::sqrt(squares / scores.size() - offset * offset))};
}

std::optional<double> d_prime(std::optional<Moments> genuine, std::optional<Moments> impostor) {
  if (!genuine || !impostor) return std::nullopt;
  const double spread = std::hypot(genuine->deviation, impostor->deviation) / std::numbers::sqrt2;
  if (spread == 0) return std::nullopt;
  return static_cast<double>((static_cast<long double>(genuine->mean) - impostor->mean) / spread);
}

std::optional<double> d_prime(Scores scores) {
  return d_prime(moments(scores.genuine), moments(scores.impostor));
}

std::optional<double> cllr(Scores scores) {
  if (!scores.has_both_kinds()) return std::nullopt;
  const long double nats = sum_softplus(scores.genuine, -1) / scores.genuine.size() +
                           sum_softplus(scores.impostor, 1) / scores.impostor.size();
  return static_cast<double>(nats / 2 / std::numbers::ln2);
}

}  // namespace face::metrics
