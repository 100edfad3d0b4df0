// DET and ROC charts.
#pragma once

#include <string>
#include <vector>

#include "metrics/plot/chart.h"
#include "metrics/score_set.h"

namespace face::metrics {

// The ROC as (FMR, FNMR), by rising threshold: every point of a small set, and of a large one a few
// thousand, dense where either rate is near 0 or 1. Empty without both kinds of score.
std::vector<Point> error_curve(Scores scores);

// Each series holds an error_curve().
Chart det_chart(std::vector<Series> curves);
Chart roc_chart(std::vector<Series> curves);

}  // namespace face::metrics
