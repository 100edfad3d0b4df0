// Matrices and their products. Throughout methods/, a sample is a column.
//
// Use these functions instead of Eigen's own `*` between matrices: they run on the processor's
// best instruction set, and are compiled once. Element-wise expressions, reductions and
// asDiagonal() are best left to Eigen.
#pragma once

#include <vector>

#include <Eigen/Core>

#include "support/job.h"

namespace face::methods {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
// Binds to a matrix, a vector or a block without copying; other expressions are evaluated first.
using MatrixView = Eigen::Ref<const Matrix>;

// Given a job, a long product uses its threads and can be interrupted. The result is the same.
Matrix product(const MatrixView& a, const MatrixView& b, Job* job = nullptr);         // a b
Matrix inner_products(const MatrixView& a, const MatrixView& b, Job* job = nullptr);  // a' b
Matrix outer_products(const MatrixView& a, const MatrixView& b, Job* job = nullptr);  // a b'

// Both are exactly symmetric.
Matrix gram(const MatrixView& a, Job* job = nullptr);     // a' a
Matrix scatter(const MatrixView& a, Job* job = nullptr);  // a a'

// The positions of `values` in that order; equal ones keep theirs.
std::vector<Index> largest_first(const Vector& values);

// square + amount * identity
Matrix add_to_diagonal(Matrix square, double amount);

}  // namespace face::methods
