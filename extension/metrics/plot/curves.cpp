#include "metrics/plot/curves.h"

#include <algorithm>

#include "metrics/rates.h"
#include "support/sorted.h"

namespace face::metrics {
namespace {

// The outermost hundreds of scores at each end, and further in one for each 1% of their rank.
void add_thresholds(std::span<const double> scores, std::vector<double>& thresholds) {
  for (size_t rank = 0; 2 * rank < scores.size(); rank += 1 + rank / 100) {
    thresholds.push_back(scores[rank]);
    thresholds.push_back(scores[scores.size() - 1 - rank]);
  }
}

// The least rate above zero among the points whose rates are both at most `high`.
double least_rate(const std::vector<Series>& curves, double Point::* rate, double high) {
  double least = 0.01;
  for (const Series& curve : curves) {
    for (const Point& point : curve.points) {
      if (point.*rate > 0 && std::max(point.x, point.y) <= high)
        least = std::min(least, point.*rate);
    }
  }
  return least;
}

// The highest rate at which any curve crosses FMR = FNMR, roughly.
double worst_crossing(const std::vector<Series>& curves) {
  double worst = 0;
  for (const Series& curve : curves) {
    for (const Point& point : curve.points) worst = std::max(worst, std::min(point.x, point.y));
  }
  return worst;
}

// Neither scale has a place for a rate of 0, and a DET's none for 1. A curve ends at the last
// point that has one, rather than run along the frame at rates that were not measured.
void keep_within(std::vector<Point>& points, const Axis& x, const Axis& y) {
  std::erase_if(points, [&](Point point) {
    return point.x < x.low || point.x > x.high || point.y < y.low || point.y > y.high;
  });
}

}  // namespace

std::vector<Point> error_curve(Scores scores) {
  if (!scores.has_both_kinds()) return {};
  std::vector<double> thresholds;
  add_thresholds(scores.genuine, thresholds);
  add_thresholds(scores.impostor, thresholds);
  sort_unique(thresholds);

  std::vector<Point> points;
  for (const double threshold : thresholds) {
    for (const auto count_rejected : {count_below, count_up_to}) {
      const double false_matches =
          scores.impostor.size() - count_rejected(scores.impostor, threshold);
      const double false_non_matches = count_rejected(scores.genuine, threshold);
      points.push_back(
          {false_matches / scores.impostor.size(), false_non_matches / scores.genuine.size()});
    }
  }
  return points;
}

Chart det_chart(std::vector<Series> curves) {
  const double high = worst_crossing(curves) < 0.4 ? 0.8 : 0.99;
  Chart chart{
      .description = "Detection error trade-off",
      .x = normal_deviate_axis("False match rate (%)", least_rate(curves, &Point::x, high), high),
      .y = normal_deviate_axis("False non-match rate (%)", least_rate(curves, &Point::y, high),
                               high),
      .has_diagonal = true};
  chart.series = std::move(curves);
  for (Series& curve : chart.series) {
    keep_within(curve.points, chart.x, chart.y);
    if (curve.points.empty()) curve.label += " (off the chart)";
  }
  return chart;
}

Chart roc_chart(std::vector<Series> curves) {
  const Axis x = logarithmic_axis("False match rate (%)", least_rate(curves, &Point::x, 1));
  double lowest = 0.95;
  for (Series& curve : curves) {
    std::erase_if(curve.points, [](Point point) { return point.x == 0; });
    for (Point& point : curve.points) {
      point.y = 1 - point.y;
      lowest = std::min(lowest, point.y);
    }
  }
  return {.description = "Receiver operating characteristic",
          .x = x,
          .y = linear_axis("True match rate (%)", lowest, 1, 100),
          .series = std::move(curves)};
}

}  // namespace face::metrics
