// Draws with attributes alone, and no ids or style sheets, so that any number of charts can share
// a page and any program can open one.
#include "metrics/plot/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "metrics/plot/markup.h"
#include "support/unicode.h"

namespace face::metrics {
namespace {

// The first six are Okabe and Ito's, which readers with colour blindness can tell apart.
constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#222222"};
constexpr std::array dashes = {"none", "7 2.5", "2 2", "8 2 2 2", "4 4"};
// Paths from the marker's centre.
constexpr std::array markers = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z",
                                "m0-4.5l4 7.5h-8z", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
                                "m0 4.5l4-7.5h-8z"};

constexpr double left = 62;  // margins around the area between the axes
constexpr double top = 10;
constexpr double right = 18;
constexpr double bottom = 46;
constexpr double letter_width = 6.6;  // a generous mean, since SVG cannot measure text
constexpr double line_height = 17;
constexpr double key_width = 30;

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(chart) {}

  std::string finish() && {
    draw_x_axis();
    draw_y_axis();
    if (chart_.has_diagonal) draw_diagonal();
    add(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#444"/>)", left, top,
        chart_.width, chart_.height);
    for (const Series& series : chart_.series) draw(series);
    const Point size = draw_legend();
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
        R"(viewBox="0 0 {0:.0f} {1:.0f}" role="img" aria-label="{2}" font-size="12" )"
        R"(font-family="Helvetica, Arial, sans-serif" fill="#222">)"
        R"(<rect width="100%" height="100%" fill="#fff"/>{3}</svg>)",
        size.x, size.y, escape_markup(chart_.description), body_);
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(body_), format, std::forward<Values>(values)...);
  }

  double x_of(double value) const { return left + chart_.width * chart_.x.position(value); }
  double y_of(double value) const { return top + chart_.height * (1 - chart_.y.position(value)); }

  void text(Point at, std::string_view anchor, std::string_view words) {
    add(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y, anchor,
        escape_markup(words));
  }

  void draw_x_axis() {
    double free_from = 0;  // a label that would run into the last one is left out
    for (const Tick& tick : chart_.x.ticks) {
      const double x = x_of(tick.value);
      add(R"(<path d="M{:.1f} {}v{}" stroke="#e2e2e2"/>)", x, top, chart_.height);
      const double half_width = letter_width * display_width(tick.label) / 2;
      if (x - half_width < free_from) continue;
      text({x, top + chart_.height + 17}, "middle", tick.label);
      free_from = x + half_width + 3;
    }
    text({left + chart_.width / 2, top + chart_.height + 36}, "middle", chart_.x.title);
  }

  void draw_y_axis() {
    for (const Tick& tick : chart_.y.ticks) {
      add(R"(<path d="M{} {:.1f}h{}" stroke="#e2e2e2"/>)", left, y_of(tick.value), chart_.width);
      text({left - 6, y_of(tick.value) + 4}, "end", tick.label);
    }
    body_ += "<g transform=\"rotate(-90)\">";
    text({-top - chart_.height / 2, 16}, "middle", chart_.y.title);
    body_ += "</g>";
  }

  void draw_diagonal() {
    const double low = std::max(chart_.x.low, chart_.y.low);
    const double high = std::min(chart_.x.high, chart_.y.high);
    add(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#aaa" stroke-dasharray="2 3"/>)",
        x_of(low), y_of(low), x_of(high), y_of(high));
  }

  // Points nearer than a third of a pixel to the last one drawn are left out.
  std::string path_through(const std::vector<Point>& points) const {
    std::string path;
    Point drawn = {-1, -1};
    for (const Point& point : points) {
      const Point at = {x_of(point.x), y_of(point.y)};
      if (std::hypot(at.x - drawn.x, at.y - drawn.y) < 0.33) continue;
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', at.x, at.y);
      drawn = at;
    }
    return path;
  }

  static std::string marker(const Series& series, Point at) {
    return fmt::format("M{:.1f} {:.1f}{}", at.x, at.y, markers[series.style % markers.size()]);
  }

  void stroke(const Series& series, std::string_view path) {
    const char* colour = colours[series.style % colours.size()];
    if (series.mark == Mark::line) {
      add(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.7" stroke-linejoin="round" )"
          R"(stroke-dasharray="{}"/>)",
          path, colour, dashes[series.style % dashes.size()]);
    } else {
      add(R"(<path d="{0}" fill="{1}" fill-opacity="{2}" stroke="{1}" stroke-width="1.2"/>)", path,
          colour, series.mark == Mark::area ? 0.3 : 1);
    }
  }

  void draw(const Series& series) {
    if (series.mark != Mark::dots) return stroke(series, path_through(series.points));
    std::string path;
    for (const ErrorBar& bar : series.bars) {
      path += fmt::format("M{0:.1f} {1:.1f}h6m-3 0V{2:.1f}m-3 0h6", x_of(bar.x) - 3, y_of(bar.low),
                          y_of(bar.high));
    }
    for (const Point& point : series.points) path += marker(series, {x_of(point.x), y_of(point.y)});
    stroke(series, path);
  }

  static std::string key(const Series& series, Point at) {
    if (series.mark == Mark::dots) return marker(series, {at.x + 12, at.y});
    return series.mark == Mark::line
               ? fmt::format("M{:.1f} {:.1f}h24", at.x, at.y)
               : fmt::format("M{:.1f} {:.1f}h18v9h-18z", at.x + 4, at.y - 4.5);
  }

  // Under the chart, in as many columns as fit. Returns the size of the whole drawing.
  Point draw_legend() {
    double column_width = 0;
    for (const Series& series : chart_.series) {
      column_width =
          std::max(column_width, key_width + letter_width * display_width(series.label) + 10);
    }
    const double width = left + std::max(chart_.width + right, column_width);
    const auto columns = static_cast<size_t>((width - left) / std::max(column_width, key_width));
    double height = top + chart_.height + bottom;
    size_t entries = 0;
    for (const Series& series : chart_.series) {
      if (series.label.empty()) continue;
      const size_t column = entries++ % std::max<size_t>(columns, 1);
      if (column == 0) height += line_height;
      const Point at = {left + column_width * column, height - line_height / 2};
      stroke(series, key(series, at));
      text({at.x + key_width, at.y + 4}, "start", series.label);
    }
    return {width, height + 2};
  }

  const Chart& chart_;
  std::string body_;
};

}  // namespace

std::string Chart::svg() const { return Drawing(*this).finish(); }

}  // namespace face::metrics
