// Fisher's linear discriminant analysis.
#pragma once

#include <span>

#include "algebra/matrix.h"

namespace face::methods {

struct ClassScatter {
  Matrix within;  // the covariance about the classes' own means
  Matrix spread;  // a column for each class; the covariance between classes is spread spread'

  double total_variance() const { return within.trace() + spread.squaredNorm(); }
};

// `classes` holds a number from 0 up for each sample; numbers may be skipped.
ClassScatter class_scatter(const MatrixView& samples, std::span<const int> classes,
                           Job* job = nullptr);

// At most `max_rank` columns w that solve between w = ratio (within + noise) w, largest ratio
// first, scaled so that w' (within + noise) w = 1. `noise` is an isotropic variance.
Matrix fit_lda(const ClassScatter& scatter, double noise, Index max_rank, Job* job = nullptr);

}  // namespace face::methods
