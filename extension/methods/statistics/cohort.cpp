#include "methods/statistics/cohort.h"

#include <algorithm>

#include "model/step.h"

namespace face::methods {
namespace {

// A model stores the cohort's templates for every pair of views.
constexpr Index cohort_size = 128;

// The two baselines cancel the constant, and half of each face's own offset.
Half discounted(const Half& own, const Half& other, const View& other_view, int one_in) {
  EncoderRun cohort(other_view.sample(cohort_size));
  const Encoder scores = own.vector.project(cohort.output(other.vector).cast<double>())
                             .plus(cohort.output(other.offset).transpose().cast<double>());
  const Encoder closest = scores.mean_of_largest(std::max<Index>(cohort.size() / one_in, 1));
  return {own.vector, Encoder::sum({own.offset, closest.times(-1)}).times(0.5)};
}

}  // namespace

Term relative_to_cohort(const Term& term, const View& gallery, const View& probe, int one_in) {
  return {discounted(term.gallery, term.probe, probe, one_in),
          discounted(term.probe, term.gallery, gallery, one_in)};
}

}  // namespace face::methods
