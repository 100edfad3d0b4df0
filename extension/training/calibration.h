// Turning raw scores into log-likelihood ratios, so that all pairs of views share one threshold.
#pragma once

#include <span>

#include "model/scorer.h"

namespace face::methods {

// One comparison of two training images, by a model that had seen neither subject.
struct Trial {
  double score = 0;
  int gallery_subject = 0;
  int probe_subject = 0;
  int rank = 1;  // of a genuine trial, among its probe's impostor trials; ties count against it
  int gallery_photo = 0;  // as in Label; set by the cross-validation of a Corpus
  int probe_photo = 0;

  bool genuine() const { return gallery_subject == probe_subject; }
};

bool has_both_classes(std::span<const Trial> trials);

struct CalibrationFit {
  Calibration calibration;
  double cost = 0;  // the cross-entropy that remains, in bits: 1 for scores that say nothing
};

// Logistic regression with both classes weighted equally. Needs has_both_classes().
CalibrationFit fit_calibration(std::span<const Trial> trials);

}  // namespace face::methods
