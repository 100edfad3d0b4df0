#include "methods/embedding/vector_source.h"

#include <cmath>
#include <map>
#include <mutex>

#include "methods/framework/population.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr size_t most_dimensions = 1 << 16;

// In double precision, which no float's square overflows, and in one order on every processor.
double length_of(const std::vector<float>& vector) {
  double sum = 0;
  for (const double number : vector) sum += number * number;
  return std::sqrt(sum);
}

}  // namespace

// A face has a template for each side and each other view, and the network is nearly all their
// cost.
struct VectorSource::Recent {
  static constexpr size_t most_numbers = size_t{1} << 21;

  std::mutex mutex;
  std::map<std::string, std::vector<float>> vectors;  // by the crop's fingerprint
};

VectorSource::VectorSource(size_t dimensions) : dimensions_(dimensions) {
  if (dimensions == 0 || dimensions > most_dimensions) {
    throw Error("a vector has {} numbers; expected 1 to {}", dimensions, most_dimensions);
  }
}

VectorSource::VectorSource(ByteView onnx, vision::InputConvention convention)
    : onnx_(onnx.begin(), onnx.end()),
      convention_(convention),
      recogniser_(std::in_place, onnx, convention),
      recent_(std::make_shared<Recent>()),
      dimensions_(recogniser_->dimensions()) {}

bool VectorSource::can_read(const vision::Face& face) const {
  return runs_network() ? is_registrable(face) : !face.vector.empty();
}

std::vector<float> VectorSource::run_network(const vision::Face& face) const {
  const std::string key = fingerprint(vision::Recogniser::align(face).data);
  std::unique_lock lock(recent_->mutex);
  if (const auto found = recent_->vectors.find(key); found != recent_->vectors.end()) {
    return found->second;
  }
  lock.unlock();
  const std::vector<float> vector = recogniser_->embed(face);
  lock.lock();
  if (recent_->vectors.size() * dimensions_ >= Recent::most_numbers) recent_->vectors.clear();
  return recent_->vectors[key] = vector;
}

std::vector<float> VectorSource::unit_vector(const vision::Face& face) const {
  std::vector<float> vector = runs_network() ? run_network(face) : face.vector;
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

void VectorSource::write(ByteWriter& writer) const {
  writer.array(onnx_);
  writer.value<uint32_t>(runs_network() ? static_cast<uint32_t>(convention_) : dimensions_);
}

VectorSource VectorSource::read(ByteReader& reader, const Permissions& permissions) {
  const ByteView onnx = reader.view();
  const auto number = reader.value<uint32_t>();
  if (onnx.empty()) return VectorSource(number);
  reader.require(number <= static_cast<uint32_t>(vision::InputConvention::arcface),
                 "its network has an unknown input convention");
  vision::require_trusted(onnx, permissions.unknown_networks);
  return {onnx, static_cast<vision::InputConvention>(number)};
}

}  // namespace face::methods
