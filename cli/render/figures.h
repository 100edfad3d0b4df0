// The report's charts.
#pragma once

#include <string>
#include <vector>

#include "evaluation/report/analysis.h"
#include "metrics/plot/chart.h"

namespace face::report {

struct Figure {
  std::string name;  // poses, det, roc, cmc or scores
  metrics::Chart chart;
  std::string caption;
};

// Of each run its last split, which is eval if it has one.
std::vector<const Section*> sections_to_draw(const Report& report);

// Each leaves out the figures for which there is nothing to draw.
std::vector<Figure> figures_of_runs(const std::vector<const Section*>& sections);
std::vector<Figure> figures_of_one_run(const Section& section);

// All of those. Where there are several runs, the name of one's own figure starts with the run's,
// as a file may be named.
std::vector<Figure> all_figures(const Report& report);

// Rates in percent at named places, such as poses: a series for each system.
struct PlacedRate {
  std::string series;
  std::string place;
  double percent;
};
// Rates that share a series and a place, such as those of folds, are averaged.
metrics::Chart chart_by_place(const std::vector<PlacedRate>& rates, const std::string& description,
                              const std::string& rate_title);

}  // namespace face::report
