#include "evaluation/report/histogram.h"

#include <algorithm>
#include <cmath>

#include "metrics/rates.h"

namespace face::report {
namespace {

// Beyond this a score is a marker of failure, such as OpenBR's least float, and not a measurement.
constexpr double largest_shown = 1e30;

bool are_whole(std::span<const double> scores) {
  return std::ranges::all_of(scores, [](double score) { return score == std::floor(score); });
}

std::vector<metrics::Point> outline(std::span<const double> scores, double first_edge, double width,
                                    int bins) {
  if (scores.empty()) return {};
  std::vector<metrics::Point> points = {{first_edge, 0}};
  for (int bin = 0; bin < bins; ++bin) {
    const double low = first_edge + bin * width;
    const double high = first_edge + (bin + 1) * width;
    const double count = metrics::count_below(scores, high) - metrics::count_below(scores, low);
    points.push_back({low, count / scores.size()});
    points.push_back({high, count / scores.size()});
  }
  points.push_back({points.back().x, 0});
  return points;
}

}  // namespace

Histogram histogram_of(metrics::Scores scores) {
  double low = largest_shown;
  double high = -largest_shown;
  for (std::span<const double> kind : {scores.genuine, scores.impostor}) {
    kind = kind.first(metrics::count_below(kind, largest_shown));
    kind = kind.subspan(metrics::count_up_to(kind, -largest_shown));
    if (kind.empty()) continue;
    const double lower_quartile = kind[kind.size() / 4];
    const double upper_quartile = kind[kind.size() * 3 / 4];
    const double reach = 3 * (upper_quartile - lower_quartile);
    low = std::min(low, std::max(kind.front(), lower_quartile - reach));
    high = std::max(high, std::min(kind.back(), upper_quartile + reach));
  }
  if (low > high) return {};

  const int most_bins = std::clamp(static_cast<int>(3 * std::sqrt(scores.genuine.size())), 20, 100);
  const double range = std::max({high - low, 1e-6 * std::abs(low), 1e-30});
  double width = metrics::round_step(range, most_bins);
  // Narrower bins would leave gaps between whole numbers.
  if (are_whole(scores.genuine) && are_whole(scores.impostor)) width = std::max(width, 1.0);
  const double first_edge = std::floor(low / width) * width;
  const int bins = static_cast<int>((high - first_edge) / width) + 1;
  return {outline(scores.genuine, first_edge, width, bins),
          outline(scores.impostor, first_edge, width, bins)};
}

}  // namespace face::report
