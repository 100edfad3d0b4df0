// Fisher's linear discriminant analysis.
#pragma once

#include <span>

#include "methods/algebra/matrix.h"

namespace face::methods {

// Covariances about the classes' means and of those means, which add up to the total covariance.
struct ClassScatter {
  Matrix within;
  Matrix between;
};

// `classes` holds a number from 0 up for each sample; numbers may be skipped.
ClassScatter class_scatter(const MatrixView& samples, std::span<const int> classes,
                           Job* job = nullptr);

struct Discriminants {
  Matrix directions;  // columns w, each with w' (within + noise) w = 1
  Vector ratios;      // w' between w: positive, largest first
};

// Solves between w = ratio (within + noise) w, where `noise` is an isotropic variance.
Discriminants fit_lda(const ClassScatter& scatter, double noise);

}  // namespace face::methods
