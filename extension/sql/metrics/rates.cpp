// The functions that turn one score set into a number, and score_summary.
#include "metrics/rates.h"

#include "metrics/distributions.h"
#include "metrics/equal_error.h"
#include "metrics/roc.h"
#include "sql/metrics/functions.h"

namespace face::sql {
namespace {

using metrics::Moments;
using metrics::Scores;
using Number = std::optional<double>;

struct Measure {
  const char* name;
  Number (*compute)(Scores);
};

constexpr Measure measures[] = {
    {"eer", metrics::eer},
    {"eer_nearest", metrics::eer_nearest},
    {"eer_fvc", metrics::eer_fvc},
    {"eer_rocch", [](Scores scores) { return metrics::roc_measures(scores).eer_rocch; }},
    {"eer_threshold", metrics::eer_threshold},
    {"auc", metrics::auc},
    {"d_prime", metrics::d_prime},
    {"cllr", metrics::cllr},
    {"min_cllr", [](Scores scores) { return metrics::roc_measures(scores).min_cllr; }},
    {"fta", metrics::fta}};

struct OperatingPoint {
  const char* name;
  const char* parameter;
  Number (*compute)(Scores, double);
};

constexpr OperatingPoint operating_points[] = {
    {"fmr", "threshold", metrics::fmr},
    {"fnmr", "threshold", metrics::fnmr},
    {"hter", "threshold", metrics::hter},
    {"threshold_at_fmr", "fmr", metrics::threshold_at_fmr},
    {"fnmr_at_fmr", "fmr", metrics::fnmr_at_fmr}};

Number field(const std::optional<Moments>& moments, double Moments::* member) {
  return moments ? Number((*moments).*member) : std::nullopt;
}

JsonText summary(Scores scores) {
  const metrics::RocMeasures roc = metrics::roc_measures(scores);
  const std::optional<Moments> genuine = metrics::moments(scores.genuine);
  const std::optional<Moments> impostor = metrics::moments(scores.impostor);
  return json_numbers({{"genuine", scores.genuine.size()},
                       {"impostor", scores.impostor.size()},
                       {"failures", scores.failures},
                       {"fta", metrics::fta(scores)},
                       {"eer", metrics::eer(scores)},
                       {"eer_nearest", metrics::eer_nearest(scores)},
                       {"eer_fvc", metrics::eer_fvc(scores)},
                       {"eer_rocch", roc.eer_rocch},
                       {"eer_threshold", metrics::eer_threshold(scores)},
                       {"fnmr_at_fmr_1_in_100", metrics::fnmr_at_fmr(scores, 1e-2)},
                       {"fnmr_at_fmr_1_in_1000", metrics::fnmr_at_fmr(scores, 1e-3)},
                       {"fnmr_at_fmr_1_in_10000", metrics::fnmr_at_fmr(scores, 1e-4)},
                       {"auc", roc.auc},
                       {"d_prime", metrics::d_prime(genuine, impostor)},
                       {"cllr", metrics::cllr(scores)},
                       {"min_cllr", roc.min_cllr},
                       {"genuine_mean", field(genuine, &Moments::mean)},
                       {"genuine_sd", field(genuine, &Moments::deviation)},
                       {"impostor_mean", field(impostor, &Moments::mean)},
                       {"impostor_sd", field(impostor, &Moments::deviation)}});
}

// Adds a function whose first argument is a score set, and which is NULL if any argument is.
template <typename Compute>
void add(const Registry& registry, const char* name, int count, Compute compute) {
  registry.add_scalar({name, count, count, Effects::pure},
                      [compute](const Arguments& arguments, Result result) {
                        if (arguments.any_null()) return;
                        const metrics::ScoresInBlob scores(score_set_argument(arguments, 0));
                        result.set(compute(scores, arguments));
                      });
}

}  // namespace

void add_rate_functions(const Registry& registry) {
  for (const Measure& measure : measures) {
    add(registry, measure.name, 1,
        [&measure](Scores scores, const Arguments&) { return measure.compute(scores); });
  }
  for (const OperatingPoint& point : operating_points) {
    add(registry, point.name, 2, [&point](Scores scores, const Arguments& arguments) {
      return point.compute(scores, arguments.number(1, point.parameter));
    });
  }
  add(registry, "score_summary", 1,
      [](Scores scores, const Arguments&) { return summary(scores); });
}

}  // namespace face::sql
