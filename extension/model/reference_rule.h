// Which faces can serve as references. Two strangers who share a flaw tend to match, but a flawed
// face and a sound one do not.
//
// Serialised, it is a sealed blob (support/bytes.h) with the tag "FREF" and these fields.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "vision/quality.h"

namespace face::methods {

// As it stands, it is the rule of a model that has not learnt from photos.
struct ReferenceRule {
  // A bit for each quality limit that over a tenth of the training photos fail: calibration has met
  // it.
  uint32_t waived = 0;
  // The rows of a lower triangle, which takes the training photos' appearance to unit variance.
  // Scaled so that the limit of novelty is 1.
  std::vector<float> whitening;
  std::vector<float> means;  // of each view, whitened

  // Of an empty blob, the rule as it stands.
  static ReferenceRule parse(ByteView blob);
  Bytes serialise() const;

  void waive_common_failures(std::span<const vision::Quality> training_photos);

  // How unlike the training photos a face is: its mean squared Mahalanobis distance from the
  // nearest view.
  std::optional<double> novelty(const vision::Quality& quality) const;

  // Completes "the photo ...". Empty for a usable reference.
  std::string_view flaw(const vision::Quality& quality) const;
};

}  // namespace face::methods
