#include "metrics/plot/axis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

namespace face::metrics {
namespace {

Tick percent_tick(double rate) {
  if (rate > 0.5e-5) return {rate, fmt::format("{:g}", 100 * rate)};
  constexpr std::array superscripts = {"⁴", "⁵", "⁶", "⁷", "⁸"};
  const auto exponent = std::lround(-std::log10(100 * rate));
  return {rate, fmt::format("10⁻{}", superscripts.at(exponent - 4))};
}

// Rates from the nearest of `rates` at or below `low` to the nearest at or above `high`.
Axis rate_axis(std::string title, const std::vector<double>& rates, double low, double high) {
  const auto first = std::upper_bound(rates.begin() + 1, rates.end() - 1, low) - 1;
  const auto last = std::lower_bound(first + 1, rates.end() - 1, high);
  Axis axis{std::move(title), *first, *last};
  std::transform(first, last + 1, std::back_inserter(axis.ticks), percent_tick);
  return axis;
}

}  // namespace

double Axis::position(double value) const {
  return (scale(std::clamp(value, low, high)) - scale(low)) / (scale(high) - scale(low));
}

double round_step(double range, int parts) {
  const double least = range / parts;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

Axis linear_axis(std::string title, double low, double high, double unit) {
  constexpr int parts = 7;
  const double least_range = 1e-9 * std::max({std::abs(low), std::abs(high), 1e-280});
  const double step = round_step(high - low > least_range ? high - low : 1e9 * least_range, parts);
  const double first = std::floor(low / step);
  const double steps = std::max(1.0, std::ceil(high / step) - first);
  Axis axis{std::move(title), first * step, (first + steps) * step};
  for (int tick = 0; tick <= steps; ++tick) {
    const double value = (first + tick) * step;
    const char* sign = value < 0 ? "\u2212" : "";
    axis.ticks.push_back({value, fmt::format("{}{:.10g}", sign, unit * std::abs(value))});
  }
  return axis;
}

Axis logarithmic_axis(std::string title, double low) {
  Axis axis = rate_axis(std::move(title),
                        {1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1}, low, 1);
  axis.scale = [](double rate) { return std::log(rate); };
  return axis;
}

Axis normal_deviate_axis(std::string title, double low, double high) {
  Axis axis = rate_axis(std::move(title),
                        {1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.02, 0.05, 0.1,
                         0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99},
                        low, high);
  axis.scale = normal_deviate;
  return axis;
}

// Newton's method on the logarithm of the distribution, which is concave, so that it converges.
double normal_deviate(double probability) {
  if (probability > 0.5) return -normal_deviate(1 - probability);
  double deviate = -std::sqrt(-2 * std::log(probability));
  for (int step = 0; step < 6; ++step) {
    const double below = std::erfc(-deviate / std::numbers::sqrt2) / 2;
    const double density = std::exp(-deviate * deviate / 2) / std::sqrt(2 * std::numbers::pi);
    deviate -= std::log(below / probability) * below / density;
  }
  return deviate;
}

}  // namespace face::metrics
