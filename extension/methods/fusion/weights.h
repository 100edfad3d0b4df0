// Learning the weights of a sum of confidences, which Kim & Kittler leave as future work.
#pragma once

#include <span>

#include "methods/algebra/matrix.h"
#include "methods/framework/calibration.h"

namespace face::methods {

// Fisher's discriminant of genuine and impostor trials, kept to weights that are not negative and
// add up to 1. `confidences` has a row for each member and a column for each trial. Unlike
// logistic regression it still ranks members that make no error on so few subjects. The weights are
// equal if the trials cannot tell.
Vector learn_weights(const MatrixView& confidences, std::span<const Trial> trials);

}  // namespace face::methods
