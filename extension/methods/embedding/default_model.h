// The model that works without training: a published network, calibrated by pose.
#pragma once

#include "vision/networks/published.h"

namespace face::methods {

// `files` are those of vision::default_recogniser. Its options hold its `thresholds`: pairs of a
// false-match rate and the score that keeps it, by falling rate.
Bytes default_verifier_model(vision::NetworkFiles files);

}  // namespace face::methods
