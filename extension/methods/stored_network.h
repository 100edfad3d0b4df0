// Networks as model blobs, so that they are stored, copied and removed like any other model.
#pragma once

#include <memory>

#include "model/header.h"
#include "support/options.h"
#include "vision/detect.h"
#include "vision/networks/published.h"

namespace face::methods {

// A detector's model, or for a recogniser an `embedding` model that scores by cosine. The options
// state a recogniser's input (embedding/network_input.h).
Bytes network_model(vision::NetworkFiles files, const Options& options,
                    const Permissions& permissions);

// The caller knows the file to be a YuNet.
Bytes detector_model(ByteView onnx);

std::shared_ptr<const vision::Detector> load_detector(ByteView model_blob,
                                                      const Permissions& permissions);

}  // namespace face::methods
