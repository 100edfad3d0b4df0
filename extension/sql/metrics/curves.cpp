// The roc table, det_svg and roc_svg.
#include "metrics/plot/curves.h"

#include "metrics/roc.h"
#include "sql/metrics/functions.h"

namespace face::sql {
namespace {

constexpr size_t max_curves = 1000;

class RocRows : public TableRows {
 public:
  explicit RocRows(ByteView blob) : scores_(blob), walk_(scores_) {}

  bool next() override { return walk_.next(); }

  void column(int index, Result result) const override {
    if (index == 0) return result.set(walk_.threshold());
    result.set(index == 1 ? walk_.fmr() : walk_.fnmr());
  }

 private:
  metrics::ScoresInBlob scores_;
  metrics::RocWalk walk_;
};

std::unique_ptr<TableRows> open_roc(const Arguments& arguments, const Arguments& /*batch*/) {
  if (arguments.is_null(0)) return nullptr;
  return std::make_unique<RocRows>(score_set_argument(arguments, 0));
}

class Plot : public Aggregate {
 public:
  using MakeChart = metrics::Chart (*)(std::vector<metrics::Series>);

  explicit Plot(MakeChart make_chart) : make_chart_(make_chart) {}

  void step(const Arguments& arguments) override {
    if (arguments.is_null(1)) return;
    metrics::Series curve{.style = curves_.size()};
    if (arguments.type(0) == Type::real) {
      curve.label = fmt::format("{}", arguments.number(0, "label"));
    } else if (!arguments.is_null(0)) {
      curve.label = arguments.label(0, "label");
    }
    curve.points = metrics::error_curve(metrics::ScoresInBlob(score_set_argument(arguments, 1)));
    if (curve.points.empty()) return;
    if (curves_.size() == max_curves) throw Error("a plot holds at most {} curves", max_curves);
    curves_.push_back(std::move(curve));
  }

  void finish(Result result) override {
    if (!curves_.empty()) result.set(make_chart_(std::move(curves_)).svg());
  }

 private:
  MakeChart make_chart_;
  std::vector<metrics::Series> curves_;
};

}  // namespace

void add_curve_functions(const Registry& registry) {
  registry.add_table({.name = "roc",
                      .columns = {"threshold REAL", "fmr REAL", "fnmr REAL"},
                      // As "scores", it would make face_results, roc(scores) ambiguous.
                      .parameters = {"roc_input"},
                      .required_parameters = 1,
                      .effects = Effects::pure,
                      .open = open_roc});
  registry.add_aggregate({"det_svg", 2, 2, Effects::pure},
                         [] { return std::make_unique<Plot>(metrics::det_chart); });
  registry.add_aggregate({"roc_svg", 2, 2, Effects::pure},
                         [] { return std::make_unique<Plot>(metrics::roc_chart); });
}

}  // namespace face::sql
