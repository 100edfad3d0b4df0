// Sums over the scores. They are kept in long double, where no square of a double overflows.
#include "metrics/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace face::metrics {
namespace {

// The mean of log(1 + exp(sign * score)), which is max(x, 0) + log(1 + exp(-|x|)). The second
// terms are multiplied in blocks, so that one logarithm serves many.
double mean_softplus(std::span<const double> scores, double sign) {
  constexpr size_t block = 512;  // each factor is at most 2
  long double sum = 0;
  for (size_t start = 0; start < scores.size(); start += block) {
    const std::span part = scores.subspan(start, std::min(block, scores.size() - start));
    double product = 1;
    double mean_excess = 0;  // a sum could overflow
    for (const double score : part) {
      product *= 1 + std::exp(-std::abs(score));
      mean_excess += std::max(sign * score, 0.0) / block;
    }
    sum += std::log(product) + static_cast<long double>(mean_excess) * block;
  }
  return static_cast<double>(sum / scores.size());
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
  const double nats = mean_softplus(scores.genuine, -1) / 2 + mean_softplus(scores.impostor, 1) / 2;
  return nats / std::numbers::ln2;
}

}  // namespace face::metrics
