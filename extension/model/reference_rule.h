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
  // For each view and each of vision::photo_changes: where that change moves a whitened appearance,
  // scaled so that its limit is 1. Zero if the model does not mind it. Version 1 has none.
  std::vector<float> changes;

  // Of an empty blob, the rule as it stands.
  static ReferenceRule parse(ByteView blob);
  Bytes serialise() const;

  void waive_common_failures(std::span<const vision::Quality> training_photos);

  // From the nearest view. The rule must have `means`.
  struct Departure {
    double distance = 0;  // the mean square, whitened
    std::array<double, vision::photo_changes.size()> along{};
  };
  Departure departure(const vision::Quality& quality) const;

  struct Verdict {
    std::string_view flaw;  // completes "the photo ..."; empty for a usable reference
    // How unlike the training photos it is: in all, or by the change that it shows most.
    std::optional<double> novelty;
  };
  Verdict judge(const vision::Quality& quality) const;
};

}  // namespace face::methods
