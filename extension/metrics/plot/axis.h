// A chart's axis: where values go, and which are labelled.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace face::metrics {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  std::string title;
  double low;
  double high;
  std::vector<Tick> ticks;
  std::function<double(double)> scale = [](double value) { return value; };

  // From 0 at `low` to 1 at `high`. Values beyond either end stay there.
  double position(double value) const;
};

// The round number (1, 2 or 5 times a power of ten) that divides `range` into at most `parts`.
double round_step(double range, int parts);

// Covers low ... high, widened to round numbers. Labels are the values times `unit`.
Axis linear_axis(std::string title, double low, double high, double unit = 1);

// These two are for rates, labelled in percent, and start at or below `low`.
Axis logarithmic_axis(std::string title, double low);
// On this scale, normally distributed scores give a straight line.
Axis normal_deviate_axis(std::string title, double low, double high);

// The value below which a standard normal variable falls with this probability.
double normal_deviate(double probability);

}  // namespace face::metrics
