// A chart as one self-contained SVG element: two axes, some series and their legend.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/plot/axis.h"

namespace face::metrics {

struct Point {
  double x;
  double y;
};

struct ErrorBar {
  double x;
  double low;
  double high;
};

enum class Mark {
  line,
  area,  // a line, shaded down to the axis
  dots,
};

struct Series {
  std::string label;
  size_t style = 0;  // picks a colour, and a dash pattern or marker that survives printing in grey
  Mark mark = Mark::line;
  std::vector<Point> points;
  std::vector<ErrorBar> bars;
};

struct Chart {
  std::string description;  // for screen readers
  Axis x;
  Axis y;
  std::vector<Series> series;
  double width = 340;  // of the area between the axes, in pixels
  double height = 340;
  bool has_diagonal = false;  // the line x = y

  std::string svg() const;
};

}  // namespace face::metrics
