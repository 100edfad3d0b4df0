// The report's charts.
#pragma once

#include <string>
#include <vector>

#include "evaluation/report/analysis.h"
#include "metrics/plot/chart.h"

namespace face::report {

struct Figure {
  metrics::Chart chart;
  std::string caption;
};

// Each leaves out the figures for which there is nothing to draw.
std::vector<Figure> figures_of_runs(const std::vector<const Section*>& sections);
std::vector<Figure> figures_of_one_run(const Section& section);

}  // namespace face::report
