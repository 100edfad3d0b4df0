// The distributions of genuine and impostor scores, over common bins.
#pragma once

#include <vector>

#include "metrics/plot/chart.h"
#include "metrics/score_set.h"

namespace face::report {

// Outlines of the bars. Heights are shares of each kind's scores.
struct Histogram {
  std::vector<metrics::Point> genuine;
  std::vector<metrics::Point> impostor;
};

// Spans each kind to three interquartile ranges beyond its quartiles. Empty without finite scores.
Histogram histogram_of(metrics::Scores scores);

}  // namespace face::report
