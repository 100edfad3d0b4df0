// Ridge regression.
#pragma once

#include "methods/algebra/matrix.h"

namespace face::methods {

// The W that minimises |W inputs - targets|^2 + penalty |W|^2 (Lucey & Chen, Eq. 4 and 5). There is
// no intercept, so centre both first. With no penalty it is the least-squares W of smallest norm.
Matrix fit_ridge(const MatrixView& inputs, const MatrixView& targets, double penalty,
                 Job* job = nullptr);

}  // namespace face::methods
