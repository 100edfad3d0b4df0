// ONNX networks as model blobs, so that they are stored, copied and removed like any other model.
#pragma once

#include <memory>
#include <string_view>

#include "methods/model.h"
#include "vision/detect.h"

namespace face::methods {

inline constexpr std::string_view detector_method = "yunet";

// A detector's model, or for a recogniser an `embedding` model that scores by cosine. The option
// `input`, sface or arcface, is needed for a recogniser that is not a published one.
Bytes network_model(ByteView onnx, const Options& options, const Permissions& permissions);

std::shared_ptr<const vision::Detector> load_detector(ByteView model_blob,
                                                      const Permissions& permissions);

// Compares stored vectors without a model. Its one view takes any pose, and a template is the
// vector at unit length.
std::shared_ptr<const Verifier> cosine_verifier(size_t dimensions);

}  // namespace face::methods
