// Scorer::describe(): from an id, a photo or a vector to the view that a model sees it in.
#include "store/scorer.h"
#include "vision/analyse.h"
#include "vision/chip.h"

namespace face::store {
namespace {

std::optional<int> view_of(const methods::Verifier& verifier, const ImageRecord& image) {
  const vision::Pose& pose = image.face.pose;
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

std::shared_ptr<Encoded> Scorer::start_encoding(const ImageRecord& image, bool is_stored) const {
  auto encoded = std::make_shared<Encoded>();
  encoded->templates.resize(2 * verifier().views().size());
  encoded->key = {model_.serial, image.id, is_stored};
  encoded->signature = image.signature;
  encoded->subject = image.subject;
  if (image.pose_is_given) encoded->pose = image.face.pose.name;

  const bool wants_vector = verifier().reads_stored_vectors();
  const auto fail = [&](std::string_view cause) {
    encoded->fault =
        fmt::format("{} {}", is_stored ? fmt::format("image {}", image.id) : "a face", cause);
  };
  if (wants_vector ? image.face.vector.empty() : !image.has_photo) {
    fail(fmt::format("has no {}, which model {} needs", wants_vector ? "vector" : "photo",
                     quote(model_.name)));
  } else if (wants_vector || !image.face.landmarks.empty()) {
    encoded->view = view_of(verifier(), image);
    if (!encoded->view && (image.pose_is_given || !image.has_photo)) {
      fail(fmt::format(
          "is in pose {}, which is not within {} degrees of any that model {} knows: {}",
          quote(image.face.pose.name), methods::max_view_distance, quote(model_.name),
          view_names(verifier())));
    }
  }
  return encoded;
}

const std::shared_ptr<Encoded>& Scorer::describe(int64_t id) {
  Cache& cache = *session_.cache;
  const Cache::TemplateKey key{model_.serial, id, true};
  std::shared_ptr<Encoded>* cached = cache.templates.find(key);
  if (cached != nullptr && (*cached)->epoch == cache.images_epoch) return *cached;

  ImageRecord image = read_image(session_.database, id);
  if (cached == nullptr || (*cached)->signature != image.signature) {
    const std::shared_ptr<Encoded> fresh = start_encoding(image, true);
    fresh->record = std::make_unique<ImageRecord>(std::move(image));
    cached = &cache.templates.put(key, fresh, fresh->bytes());
  }
  (*cached)->epoch = cache.images_epoch;
  return *cached;
}

Encodings Scorer::describe(std::span<const int64_t> ids) {
  Encodings faces;
  faces.reserve(ids.size());
  for (const int64_t id : ids) faces.push_back(describe(id));
  return faces;
}

std::shared_ptr<Encoded> Scorer::describe_vector(std::vector<float> vector) const {
  check_vector(vector);
  ImageRecord image{.face = {.vector = std::move(vector)}};
  std::shared_ptr<Encoded> encoded = start_encoding(image, false);
  encoded->face = std::make_shared<vision::Face>(std::move(image.face));
  return encoded;
}

std::shared_ptr<Encoded> Scorer::describe_photo(ByteView photo,
                                                const vision::Detector& detector) const {
  vision::Analysis analysis = vision::analyse(photo, {}, detector);
  ImageRecord image{.id = static_cast<int64_t>(hash64(photo)),
                    .face = {.landmarks = std::move(analysis.found)},
                    .has_photo = true,
                    .estimated_angles = analysis.angles};
  std::shared_ptr<Encoded> encoded = start_encoding(image, false);
  image.face.chip = vision::cut_chip(photo, image.face.landmarks, verifier().reads_colour());
  encoded->face = std::make_shared<vision::Face>(std::move(image.face));
  return encoded;
}

Encodings Scorer::describe(std::span<const Operand> operands) {
  auto& cache = session_.cache->templates;
  Encodings faces(operands.size());
  std::vector<size_t> new_photos;
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto* blob = std::get_if<ByteView>(&operands[i]);
    if (const auto* id = std::get_if<int64_t>(&operands[i])) {
      faces[i] = describe(*id);
    } else if (blob == nullptr) {
      faces[i] = describe_vector(std::get<std::vector<float>>(operands[i]));
    } else if (verifier().reads_stored_vectors()) {
      faces[i] = describe_vector(vector_in(*blob));
    } else if (auto* seen =
                   cache.find({model_.serial, static_cast<int64_t>(hash64(*blob)), false})) {
      faces[i] = *seen;
    } else {
      new_photos.push_back(i);
    }
  }
  if (new_photos.empty()) return faces;

  const auto detector = choose_detector(session_);
  session_.job().for_each(new_photos.size(), [&](size_t i) {
    faces[new_photos[i]] = describe_photo(std::get<ByteView>(operands[new_photos[i]]), *detector);
  });
  for (const size_t i : new_photos) cache.put(faces[i]->key, faces[i], faces[i]->bytes());
  return faces;
}

}  // namespace face::store
