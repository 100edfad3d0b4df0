#include "model/vector_source.h"

#include <cmath>

#include "model/face_batch.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr size_t most_dimensions = 1 << 16;

enum Input : uint32_t { sface_input, arcface_input, stated_input };

// In double precision, which no float's square overflows, and in one order on every processor.
double length_of(const std::vector<float>& vector) {
  double sum = 0;
  for (const double number : vector) sum += number * number;
  return std::sqrt(sum);
}

}  // namespace

VectorSource::VectorSource(size_t dimensions, std::string name)
    : dimensions_(dimensions), name_(std::move(name)) {
  if (dimensions == 0 || dimensions > most_dimensions) {
    throw Error("a vector has {} numbers; expected 1 to {}", dimensions, most_dimensions);
  }
}

VectorSource::VectorSource(vision::Recogniser recogniser)
    : recogniser_(std::move(recogniser)), dimensions_(recogniser_->dimensions()) {}

Needs VectorSource::needs() const {
  if (!recogniser_) return {.vector = true, .sources = {name_}};
  return {.photo = true, .parts = {.colour = true}, .measurement = recogniser_->key()};
}

std::vector<float> VectorSource::unit_vector(const Image& image) const {
  std::vector<float> vector = this->vector(image);
  if (vector.size() != dimensions_) {
    throw Error("a vector has {} numbers; expected {}", vector.size(), dimensions_);
  }
  const double length = length_of(vector);
  if (length == 0 || !std::isfinite(length)) {
    throw Error("{} {}; expected finite numbers, not all zero",
                runs_network() ? "the network's vector for this face" : "a vector",
                length == 0 ? "is zero" : "holds a NaN or an infinity");
  }
  const double scale = 1 / length;
  for (float& number : vector) number = static_cast<float>(number * scale);
  return vector;
}

Eigen::MatrixXf VectorSource::features(FaceBatch& faces, ViewPair /*pair*/, Side /*side*/) const {
  return faces.columns([&](const Image& image) { return unit_vector(image); });
}

vision::Pixels VectorSource::crop(const Image& image, int /*view*/) const {
  if (!recogniser_) throw Error("this model reads stored vectors, and crops no photo");
  return recogniser_->align(image);
}

void VectorSource::write(ByteWriter& writer) const {
  writer.array(recogniser_ ? ByteView(recogniser_->files().graph) : ByteView());
  if (recogniser_) {
    writer.value(stated_input);
    writer.array(recogniser_->files().weights);
  } else if (!name_.empty()) {
    writer.value<uint32_t>(0);
    writer.text(name_);
  }
  writer.value<uint32_t>(dimensions_);
  if (recogniser_) recogniser_->convention().write(writer);
}

VectorSource VectorSource::read(ByteReader& reader, const Permissions& permissions) {
  vision::NetworkFiles files{reader.array<uint8_t>()};
  const auto number = reader.value<uint32_t>();
  if (files.graph.empty() && number != 0) return VectorSource(number);
  if (files.graph.empty()) {
    std::string name = reader.text();
    return VectorSource(reader.value<uint32_t>(), std::move(name));
  }
  reader.require(number <= stated_input, "its network has an unknown input convention");
  auto convention =
      number == arcface_input ? vision::InputConvention::arcface() : vision::InputConvention();
  std::optional<size_t> dimensions;
  if (number == stated_input) {
    files.weights = reader.array<uint8_t>();
    dimensions = reader.value<uint32_t>();
    convention = vision::InputConvention::read(reader);
  }
  vision::require_trusted(files, permissions.unknown_networks);
  return VectorSource({std::move(files), convention, dimensions});
}

void write_vector_model(ByteWriter& writer, const VectorSource& source,
                        const std::optional<PoseScorers>& learnt) {
  source.write(writer);
  writer.value<uint8_t>(learnt ? 1 : 0);
  if (!learnt) return;
  learnt->views.write(writer);
  write_scorers(writer, learnt->pairs, &learnt->otherwise);
}

Verifier::Parts read_vector_model(ByteReader& reader, const Permissions& permissions) {
  Verifier::Parts parts = plain_cosine(VectorSource::read(reader, permissions));
  if (reader.value<uint8_t>() == 0) return parts;
  parts.views = ViewTable::read(reader);
  parts.symmetric = true;
  read_scorers(reader, parts.otherwise->length(), /*has_otherwise=*/true, parts);
  return parts;
}

Verifier::Parts plain_cosine(VectorSource source) {
  const auto length = static_cast<Index>(source.dimensions());
  return {.source = std::make_shared<VectorSource>(std::move(source)),
          .otherwise = Scorer::plain(length)};
}

}  // namespace face::methods
