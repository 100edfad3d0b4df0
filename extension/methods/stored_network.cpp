#include "methods/stored_network.h"

#include <algorithm>

#include "model/header.h"
#include "model/vector_source.h"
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
    ByteWriter writer = begin_model({.method = "yunet", .kind = ModelKind::detector});
    writer.array(onnx);
    return std::move(writer).seal();
  }

  const std::string input = input_of(onnx, given);
  const auto convention =
      input == "sface" ? vision::InputConvention::sface : vision::InputConvention::arcface;
  ByteWriter writer = begin_model({.method = "embedding",
                                   .options = fmt::format(R"({{"input":"{}"}})", input),
                                   .requested_options = options.dump()});
  write_vector_model(writer, {onnx, convention}, std::nullopt);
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
  vision::require_trusted(onnx, permissions.unknown_networks);
  return vision::yunet_detector(onnx);
}

}  // namespace face::methods
