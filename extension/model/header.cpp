#include "model/header.h"

#include "support/error.h"
#include "support/options.h"

namespace face::methods {
namespace {

std::string read_options(ByteReader& reader) {
  std::string text = reader.text();
  try {
    Options::parse(text);
  } catch (const Error&) {
    reader.require(false, "its options are not a JSON object");
  }
  return text;
}

}  // namespace

ByteWriter begin_model(const ModelInfo& info) {
  ByteWriter writer(model_format);
  writer.text(info.method);
  writer.value(info.kind);
  writer.value(info.features);
  writer.text(info.options.empty() ? "{}" : info.options);
  writer.text(info.requested_options.empty() ? "{}" : info.requested_options);
  writer.value<uint64_t>(info.images.size());
  for (const TrainedImage& image : info.images) {
    writer.text(image.subject);
    writer.text(image.fingerprint);
    writer.value<uint8_t>(image.inherited ? 1 : 0);
  }
  writer.array(info.held_out_scores);
  writer.array(info.reference_rule);
  return writer;
}

OpenModel open_model(ByteView blob) {
  ByteReader reader(blob, model_format);
  ModelInfo info;
  info.method = reader.text();
  if (reader.version() > 1) {
    info.kind = reader.value<ModelKind>();
    info.features = reader.value<uint32_t>();
    reader.require(info.kind <= ModelKind::detector, "it is of an unknown kind");
  } else if (info.method == "yunet") {
    info.kind = ModelKind::detector;
  }
  info.options = read_options(reader);
  info.requested_options = read_options(reader);
  info.images.resize(reader.count(2 * sizeof(uint64_t) + 1));
  for (TrainedImage& image : info.images) {
    image.subject = reader.text();
    image.fingerprint = reader.text();
    image.inherited = reader.value<uint8_t>() != 0;
  }
  info.held_out_scores = reader.array<uint8_t>();
  if (reader.version() > 1) info.reference_rule = reader.array<uint8_t>();
  return {std::move(info), reader};
}

}  // namespace face::methods
