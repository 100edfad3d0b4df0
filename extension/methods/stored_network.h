// ONNX networks as model blobs, so that they are stored, copied and removed like any other model.
#pragma once

#include <memory>
#include <string_view>

#include "model/header.h"
#include "support/options.h"
#include "vision/detect.h"

namespace face::methods {

// A detector's model, or for a recogniser an `embedding` model that scores by cosine. The option
// `input`, sface or arcface, is needed for a recogniser that is not a published one.
Bytes network_model(ByteView onnx, const Options& options, const Permissions& permissions);

std::shared_ptr<const vision::Detector> load_detector(ByteView model_blob,
                                                      const Permissions& permissions);

}  // namespace face::methods
