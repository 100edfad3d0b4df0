#include "methods/stored_network.h"

#include "methods/embedding/network_input.h"
#include "model/header.h"
#include "model/vector_source.h"
#include "support/error.h"

namespace face::methods {

Bytes network_model(vision::NetworkFiles files, const Options& options,
                    const Permissions& permissions) {
  check_input_options(options);
  vision::require_trusted(files, permissions.unknown_networks);
  const vision::NetworkOutline outline = vision::outline_of(files);
  if (outline.is_detector) {
    if (const auto name = first_input_option(options)) {
      throw Error("option '{}' is for recognition networks, and this is a detector", *name);
    }
    if (!files.weights.empty()) throw Error("a detector must be an ONNX file");
    return detector_model(files.graph);
  }
  const Options input = resolved_input(options, vision::find_published(files));
  vision::Recogniser recogniser(std::move(files), convention_of(input, outline));
  recogniser.require_distinct_vectors();
  ByteWriter writer = begin_model(
      {.method = "embedding", .options = input.dump(), .requested_options = options.dump()});
  write_vector_model(writer, VectorSource(std::move(recogniser)), std::nullopt);
  return std::move(writer).seal();
}

Bytes detector_model(ByteView onnx) {
  ByteWriter writer = begin_model({.method = "yunet", .kind = ModelKind::detector});
  writer.array(onnx);
  return std::move(writer).seal();
}

std::shared_ptr<const vision::Detector> load_detector(ByteView model_blob,
                                                      const Permissions& permissions) {
  OpenModel model = open_model(model_blob);
  if (model.info.kind != ModelKind::detector) {
    throw Error("the model's method is {}; expected a detector", quote(model.info.method));
  }
  const ByteView onnx = model.payload.view();
  model.payload.require_end();
  vision::require_trusted({Bytes(onnx.begin(), onnx.end())}, permissions.unknown_networks);
  return vision::yunet_detector(onnx);
}

}  // namespace face::methods
