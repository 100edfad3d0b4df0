#include "methods/stored_network.h"

#include <algorithm>

#include "methods/embedding/embedding_model.h"
#include "methods/envelope.h"
#include "support/error.h"

namespace face::methods {
namespace {

// With the wrong convention a network still runs, and is merely inaccurate: so it is never guessed.
std::string input_of(ByteView onnx, const std::optional<std::string>& given) {
  const auto networks = vision::published_networks();
  const auto published =
      std::ranges::find(networks, vision::sha256(onnx), &vision::PublishedNetwork::sha256);
  if (published != networks.end() && published->name == "sface") {
    if (given.value_or("sface") == "sface") return "sface";
    throw Error("option 'input' is {}, but this network is SFace; expected sface", quote(*given));
  }
  if (given) return *given;
  throw Error(
      "a recognition network that is not a published one needs the option 'input': sface if it "
      "takes levels from 0 to 255, or arcface if from -1 to 1");
}

}  // namespace

Bytes network_model(ByteView onnx, const Options& options, const Permissions& permissions) {
  options.allow_only({"input"});
  const std::optional<std::string> given = options.choice("input", {"sface", "arcface"});
  vision::require_trusted(onnx, permissions.unknown_networks);

  if (vision::network_kind(onnx) == vision::NetworkKind::detector) {
    if (given) throw Error("option 'input' is for recognition networks, and this is a detector");
    ByteWriter writer = begin_model({.method = std::string(detector_method)});
    writer.array(onnx);
    return std::move(writer).seal();
  }

  const std::string input = input_of(onnx, given);
  const auto convention =
      input == "sface" ? vision::InputConvention::sface : vision::InputConvention::arcface;
  ByteWriter writer = begin_model({.method = std::string(embedding_name),
                                   .options = fmt::format(R"({{"input":"{}"}})", input),
                                   .requested_options = options.dump()});
  EmbeddingModel{VectorSource(onnx, convention)}.write(writer);
  return std::move(writer).seal();
}

std::shared_ptr<const vision::Detector> load_detector(ByteView model_blob,
                                                      const Permissions& permissions) {
  OpenModel model = open_model(model_blob);
  if (model.info.method != detector_method) {
    throw Error("the model's method is {}; expected a detector", quote(model.info.method));
  }
  const ByteView onnx = model.payload.view();
  model.payload.require_end();
  vision::require_trusted(onnx, permissions.unknown_networks);
  return vision::yunet_detector(onnx);
}

std::shared_ptr<const Verifier> cosine_verifier(size_t dimensions) {
  return make_verifier(EmbeddingModel{VectorSource(dimensions)});
}

}  // namespace face::methods
