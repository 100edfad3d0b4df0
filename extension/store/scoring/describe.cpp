// Comparer::describe(): from an id, a photo or a vector to the view that a model sees it in.
#include <algorithm>

#include "store/scoring/comparer.h"
#include "vision/analyse.h"

namespace face::store {
namespace {

std::optional<int> view_of(const methods::Verifier& verifier, const Image& image) {
  const vision::Pose& pose = image.pose;
  if (image.pose_is_given || !image.estimated_angles) {
    const std::optional<int> view = verifier.view_of(pose);
    if (view || pose.angles || !image.estimated_angles) return view;
  }
  // The estimate itself and not the pose that it was filed under, so that a photo scores the same
  // stored or not. Pitch is the less certain angle, and is not allowed to lose a face.
  const std::optional<int> view = verifier.view_of({"", image.estimated_angles});
  return view ? view : verifier.view_of({"", vision::Angles{image.estimated_angles->yaw, 0}});
}

std::string view_names(const methods::Verifier& verifier) {
  std::vector<std::string> names;
  for (const vision::Pose& view : verifier.views()) names.push_back(view.name);
  return quote(names);
}

}  // namespace

std::shared_ptr<Encoded> Comparer::start_encoding(Image image, bool is_stored) const {
  auto encoded = std::make_shared<Encoded>(
      Encoded{image.id, image.subject, image.pose_is_given ? image.pose.name : "", is_stored});
  encoded->templates.resize(2 * verifier().views().size());
  const methods::Needs& needs = verifier().needs();
  const auto fail = [&](std::string_view cause) {
    encoded->fault =
        fmt::format("{} {}", is_stored ? fmt::format("image {}", image.id) : "a face", cause);
  };
  if (needs.vector ? !needs.has_vectors(image) : !image.has_photo) {
    // A system that gave no vector for a stored image has failed to acquire it.
    const bool is_bare = !image.has_photo && image.vector.empty() && image.named_vectors.empty();
    const bool lacks_unnamed = image.vector.empty() && std::ranges::contains(needs.sources, "");
    if (!needs.vector || !is_stored || (lacks_unnamed && !is_bare)) {
      fail(fmt::format("has no {}, which model {} needs", needs.vector ? "vector" : "photo",
                       quote(model_.name)));
    }
  } else if (!needs.photo || vision::has_face(image.landmarks)) {
    encoded->view = view_of(verifier(), image);
    if (!encoded->view && (image.pose_is_given || !image.has_photo)) {
      fail(fmt::format(
          "is in pose {}, which is not within {} degrees of any that model {} knows: {}",
          quote(image.pose.name), methods::max_view_distance, quote(model_.name),
          view_names(verifier())));
    }
  }
  encoded->image = std::make_unique<Image>(std::move(image));
  return encoded;
}

const std::shared_ptr<Encoded>& Comparer::describe(int64_t id) {
  return snapshot_.cache.templates.stored(
      snapshot_.database, model_.serial, id,
      [this](Image image) { return start_encoding(std::move(image), true); });
}

Encodings Comparer::describe(std::span<const int64_t> ids) {
  Encodings faces;
  faces.reserve(ids.size());
  for (const int64_t id : ids) faces.push_back(describe(id));
  return faces;
}

std::shared_ptr<Encoded> Comparer::describe_vector(std::vector<float> vector) const {
  check_vector(vector);
  const std::vector<std::string>& sources = verifier().needs().sources;
  Image image;
  (sources.empty() || sources[0].empty() ? image.vector : image.named_vectors[sources[0]]) =
      std::move(vector);
  return start_encoding(std::move(image), false);
}

Image image_from(const vision::Analysis& analysis) {
  return {.landmarks = analysis.found,
          .has_photo = true,
          .estimated_angles = analysis.angles,
          .chip = analysis.chip,
          .measurements = std::make_shared<vision::Measurements>()};
}

Encodings Comparer::describe(std::span<const Operand> operands) {
  auto& cache = snapshot_.cache.templates;
  Encodings faces(operands.size());
  std::vector<size_t> new_photos;
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto* blob = std::get_if<ByteView>(&operands[i]);
    if (const auto* id = std::get_if<int64_t>(&operands[i])) {
      snapshot_.expect_ids();
      faces[i] = describe(*id);
    } else if (blob == nullptr) {
      faces[i] = describe_vector(std::get<std::vector<float>>(operands[i]));
    } else if (photo_in(operands[i]) == nullptr) {
      faces[i] = describe_vector(vector_in(*blob));
    } else {
      faces[i] = cache.photo(model_.serial, static_cast<int64_t>(hash64(*blob)));
      if (!faces[i]) new_photos.push_back(i);
    }
  }
  if (new_photos.empty()) return faces;

  const auto detector = choose_detector(snapshot_);
  snapshot_.session.job().for_each(new_photos.size(), [&](size_t i) {
    const ByteView photo = std::get<ByteView>(operands[new_photos[i]]);
    Image image =
        image_from(vision::analyse(photo, {.chip_parts = verifier().needs().parts}, *detector));
    image.id = static_cast<int64_t>(hash64(photo));
    faces[new_photos[i]] = describe(std::move(image));
  });
  for (const size_t i : new_photos) cache.keep_photo(model_.serial, faces[i]);
  return faces;
}

}  // namespace face::store
