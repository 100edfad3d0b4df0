#include "cli/render/figures.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <ranges>
#include <set>

#include "evaluation/report/tables.h"
#include "metrics/plot/curves.h"

namespace face::report {
namespace {

using metrics::Chart;
using metrics::Mark;
using metrics::Series;

constexpr double page_width = 780;  // of a chart that has a row to itself
constexpr size_t most_ranks = 20;

// One line in each of the DET, ROC and CMC charts.
struct Line {
  std::string label;
  const Section* section;
  const PoseResult* result;
};

// Places are numbered from 0, and the runs stand side by side at each.
Series eers_of(const Section& section, const std::vector<std::optional<std::string>>& poses,
               double offset) {
  Series series{.label = section.run, .mark = Mark::dots};
  for (const PoseResult& result : section.results) {
    if (!result.eer) continue;
    const double x =
        static_cast<double>(std::ranges::find(poses, result.pose) - poses.begin()) + offset;
    series.points.push_back({x, *result.eer});
    if (const auto interval = interval_of(result))
      series.bars.push_back({x, interval->low, interval->high});
  }
  return series;
}

// At least 1%, so that an axis has a length.
double highest_point(const std::vector<Series>& all) {
  double highest = 0.01;
  for (const Series& series : all) {
    for (const auto& point : series.points) highest = std::max(highest, point.y);
    for (const auto& bar : series.bars) highest = std::max(highest, bar.high);
  }
  return highest;
}

// Without series yet.
Chart chart_of_poses(const std::string& description, const std::vector<std::string>& poses) {
  Chart chart{.description = description,
              .x = {"Pose of the probe", -0.5, static_cast<double>(poses.size()) - 0.5},
              .width = page_width,
              .height = 220};
  for (const std::string& pose : poses)
    chart.x.ticks.push_back({static_cast<double>(chart.x.ticks.size()), pose});
  return chart;
}

Chart eer_chart(const std::vector<const Section*>& sections) {
  const auto poses = poses_of(sections);
  const auto runs = static_cast<double>(sections.size());
  std::vector<std::string> names(std::from_range, poses | std::views::transform(pose_name));
  Chart chart = chart_of_poses("Equal error rate by pose", names);
  for (const Section* section : sections) {
    const size_t run = chart.series.size();
    const double offset = (static_cast<double>(run) - (runs - 1) / 2) * std::min(0.14, 0.8 / runs);
    chart.series.push_back(eers_of(*section, poses, offset));
    chart.series.back().style = run;
  }
  chart.y = metrics::linear_axis("Equal error rate (%)", 0, highest_point(chart.series), 100);
  return chart;
}

std::optional<Chart> cmc_chart(const std::vector<Line>& lines) {
  Chart chart{.description = "Cumulative match characteristic"};
  double lowest = 0.95;
  size_t ranks = 0;
  for (size_t style = 0; style < lines.size(); ++style) {
    const auto& [label, section, result] = lines[style];
    const auto found = section->identification.find(result->pose);
    if (found == section->identification.end() || found->second.cmc.empty()) continue;
    const std::vector<double>& cmc = found->second.cmc;
    Series& series = chart.series.emplace_back(Series{label, style});
    for (size_t rank = 1; rank <= std::min(most_ranks, cmc.size()); ++rank) {
      series.points.push_back({static_cast<double>(rank), cmc[rank - 1]});
    }
    lowest = std::min(lowest, cmc.front());
    ranks = std::max(ranks, series.points.size());
  }
  if (chart.series.empty()) return std::nullopt;
  chart.x = {"Rank", 1, static_cast<double>(ranks)};
  for (size_t rank = 1; rank <= ranks; ++rank) {
    if (ranks <= 10 || rank == 1 || rank % 5 == 0)
      chart.x.ticks.push_back({static_cast<double>(rank), std::to_string(rank)});
  }
  chart.y = metrics::linear_axis("Identification rate (%)", lowest, 1, 100);
  return chart;
}

Chart histogram_chart(const Histogram& histogram) {
  const auto& outline = histogram.genuine.empty() ? histogram.impostor : histogram.genuine;
  Chart chart{.description = "Distributions of the scores",
              .x = metrics::linear_axis("Score", outline.front().x, outline.back().x),
              .series = {{"impostor", 1, Mark::area, histogram.impostor},
                         {"genuine", 0, Mark::area, histogram.genuine}}};
  chart.y = metrics::linear_axis("Share of the scores of its kind (%)", 0,
                                 highest_point(chart.series), 100);
  return chart;
}

void add_curves(std::vector<Figure>& figures, const std::vector<Line>& lines,
                const std::string& by) {
  std::vector<Series> curves;
  bool has_folds = false;
  for (size_t style = 0; style < lines.size(); ++style) {
    const auto& [label, section, result] = lines[style];
    if (!result->curve.empty()) curves.push_back({label, style, Mark::line, result->curve});
    has_folds = has_folds || result->folds > 1;
  }
  const std::string end = by + (has_folds ? ". The folds are pooled." : ".");
  if (!curves.empty()) {
    figures.push_back({"det", metrics::det_chart(curves),
                       "Detection error trade-off" + end +
                           " Axes are normal deviates; on the grey line the two rates are equal."});
    figures.push_back(
        {"roc", metrics::roc_chart(curves), "Receiver operating characteristic" + end});
  }
  if (const auto cmc = cmc_chart(lines))
    figures.push_back({"cmc", *cmc, "Cumulative match characteristic" + end});
}

}  // namespace

std::vector<const Section*> sections_to_draw(const Report& report) {
  std::vector<const Section*> sections;
  for (const Section& section : report.sections) {
    if (!sections.empty() && sections.back()->run == section.run) sections.pop_back();
    sections.push_back(&section);
  }
  return sections;
}

std::vector<Figure> figures_of_runs(const std::vector<const Section*>& sections) {
  std::vector<Figure> figures;
  if (poses_of(sections).size() > 1) {
    figures.push_back(
        {"poses", eer_chart(sections), "Equal error rate by pose. Bars are 95% intervals."});
  }
  if (sections.size() < 2) return figures;
  std::vector<Line> lines;
  lines.reserve(sections.size());
  for (const Section* section : sections)
    lines.push_back({section->run, section, &section->overall()});
  add_curves(figures, lines, " by run");
  return figures;
}

std::vector<Figure> figures_of_one_run(const Section& section) {
  std::vector<Line> lines;
  for (const PoseResult& result : section.results) {
    if (result.pose) lines.push_back({pose_name(result.pose), &section, &result});
  }
  const bool has_poses = !lines.empty();
  if (!has_poses) lines.push_back({section.run, &section, &section.overall()});
  std::vector<Figure> figures;
  add_curves(figures, lines, has_poses ? " by pose" : "");
  if (const Histogram& histogram = section.pooled.histogram;
      !histogram.genuine.empty() || !histogram.impostor.empty()) {
    figures.push_back({"scores", histogram_chart(histogram),
                       "Distributions of the scores, without far outliers."});
  }
  return figures;
}

std::vector<Figure> all_figures(const Report& report) {
  const std::vector<const Section*> sections = sections_to_draw(report);
  std::vector<Figure> figures = figures_of_runs(sections);
  std::set<std::string> prefixes;
  for (const Section* section : sections) {
    std::string prefix = sections.size() > 1 ? section->run + '-' : "";
    std::ranges::replace_if(
        prefix, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; },
        '-');
    while (!prefixes.insert(prefix).second) prefix += '-';
    for (Figure& figure : figures_of_one_run(*section)) {
      figure.name.insert(0, prefix);
      figures.push_back(std::move(figure));
    }
  }
  return figures;
}

Chart chart_by_place(const std::vector<PlacedRate>& rates, const std::string& description,
                     const std::string& rate_title) {
  const auto number = [](std::vector<std::string>& names, const std::string& name) {
    const size_t place = std::ranges::find(names, name) - names.begin();
    if (place == names.size()) names.push_back(name);
    return place;
  };
  std::vector<std::string> systems;
  std::vector<std::string> places;
  std::map<size_t, std::map<size_t, std::vector<double>>> found;
  for (const PlacedRate& rate : rates)
    found[number(systems, rate.series)][number(places, rate.place)].push_back(rate.percent / 100);

  Chart chart = chart_of_poses(description, places);
  for (const auto& [system, by_place] : found) {
    Series dots{.label = systems[system], .style = system, .mark = Mark::dots};
    for (const auto& [place, values] : by_place) {
      dots.points.push_back({static_cast<double>(place), std::reduce(values.begin(), values.end()) /
                                                             static_cast<double>(values.size())});
    }
    Series line{.style = system, .points = dots.points};
    if (places.back() == pose_name(all_poses) && by_place.contains(places.size() - 1))
      line.points.pop_back();
    chart.series.insert(chart.series.end(), {line, dots});
  }
  chart.y = metrics::linear_axis(rate_title, 0, highest_point(chart.series), 100);
  return chart;
}

}  // namespace face::report
