#include "store/scorer.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "vision/analyse.h"
#include "vision/chip.h"

namespace face::store {
namespace {

using methods::Side;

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

size_t bytes_held(const Encoded& encoded) {
  size_t bytes = sizeof encoded + 128;  // with its place in the cache
  for (const auto& values : encoded.templates) bytes += sizeof values + bytes_of(values).size();
  if (encoded.record) bytes += store::bytes_held(encoded.record->face);
  return encoded.face ? bytes + store::bytes_held(*encoded.face) : bytes;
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
    cached = &cache.templates.put(key, fresh, bytes_held(*fresh));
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
  const std::shared_ptr<Encoded> encoded = start_encoding(image, false);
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
  const std::shared_ptr<Encoded> encoded = start_encoding(image, false);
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
  for (const size_t i : new_photos) cache.put(faces[i]->key, faces[i], bytes_held(*faces[i]));
  return faces;
}

const methods::Matcher* Scorer::matcher(Side side, int own_view, int other_view) const {
  return side == Side::gallery ? model_.matcher(own_view, other_view)
                               : model_.matcher(other_view, own_view);
}

bool Scorer::read_stored_template(Encoded& encoded, int probe_view) {
  Statement row = session_.database.query(
      "SELECT template FROM main.face_templates"
      " WHERE image_id = ?1 AND model = ?2 AND probe_view = ?3 AND view = ?4",
      encoded.id(), model_.name, probe_view, encoded.view);
  const size_t length = model_.matcher(*encoded.view, probe_view)->length();
  if (!row.step() || row.blob(0).size() != length * sizeof(float)) return false;
  encoded.template_for(Side::gallery, probe_view) = values_in<float>(row.blob(0));
  return true;
}

void Scorer::encode(const Encodings& faces, Side side, std::span<const int> other_views) {
  const auto lacks = [&](Encoded& encoded, int other_view) {
    return encoded.view && encoded.template_for(side, other_view).empty() &&
           matcher(side, *encoded.view, other_view) != nullptr;
  };
  const auto fill = [&](Encoded& encoded, const vision::Face& face) {
    if (!verifier().can_read(face)) encoded.view.reset();
    for (const int other_view : other_views) {
      if (!lacks(encoded, other_view)) continue;
      encoded.template_for(side, other_view) =
          matcher(side, *encoded.view, other_view)->encode(face, side);
    }
  };

  Encodings changed;
  Encodings at_hand;
  Encodings to_decode;
  std::vector<const ImageRecord*> photos;
  std::unordered_set<const Encoded*> seen;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    const auto is_missing = [&](int view) { return lacks(*encoded, view); };
    if (std::ranges::none_of(other_views, is_missing) || !seen.insert(encoded.get()).second)
      continue;
    changed.push_back(encoded);
    if (!encoded->face && !encoded->record) {
      encoded->record = std::make_unique<ImageRecord>(read_image(session_.database, encoded->id()));
    }
    const auto is_ready = [&](int view) {
      return !is_missing(view) ||
             (side == Side::gallery && model_.is_stored && read_stored_template(*encoded, view));
    };
    if (encoded->face || verifier().can_read(encoded->record->face)) {
      at_hand.push_back(encoded);
    } else if (!std::ranges::all_of(other_views, is_ready)) {
      to_decode.push_back(encoded);
      photos.push_back(encoded->record.get());
    }
  }

  // A thread costs more to start than a few vectors do to encode.
  constexpr size_t share = 256;
  if (!at_hand.empty()) {
    session_.job().for_each((at_hand.size() + share - 1) / share, [&](size_t part) {
      for (size_t i = part * share; i < std::min(at_hand.size(), (part + 1) * share); ++i) {
        fill(*at_hand[i], at_hand[i]->face ? *at_hand[i]->face : at_hand[i]->record->face);
      }
    });
  }
  if (!photos.empty()) {
    for_each_face(session_, photos, verifier().reads_colour(),
                  [&](size_t i, const auto& face) { fill(*to_decode[i], *face); });
  }
  for (const std::shared_ptr<Encoded>& encoded : changed) {
    encoded->record.reset();
    session_.cache->templates.resize(encoded->key, bytes_held(*encoded));
  }
}

void Scorer::encode_for_all_pairs(const Encodings& gallery, const Encodings& probes) {
  encode(gallery, Side::gallery, views_among(probes));
  encode(probes, Side::probe, views_among(gallery));
}

std::optional<double> Scorer::score(const std::shared_ptr<Encoded>& gallery,
                                    const std::shared_ptr<Encoded>& probe) {
  if (!gallery->view || !probe->view) {
    const std::string& fault = gallery->fault.empty() ? probe->fault : gallery->fault;
    if (!fault.empty()) throw Error("{}", fault);
    return std::nullopt;
  }
  const methods::Matcher* pair = model_.matcher(*gallery->view, *probe->view);
  if (pair == nullptr) {
    if (gallery->pose.empty() || probe->pose.empty()) return std::nullopt;
    throw Error("model {} was not trained to compare pose {} with pose {}", quote(model_.name),
                quote(gallery->pose), quote(probe->pose));
  }
  const std::vector<float>& enrolled = gallery->template_for(Side::gallery, *probe->view);
  const std::vector<float>& presented = probe->template_for(Side::probe, *gallery->view);
  if (enrolled.empty() || presented.empty()) {
    encode_for_all_pairs({gallery}, {probe});
    if (!gallery->view || !probe->view) return std::nullopt;
  }
  return pair->score(enrolled.data(), presented.data());
}

std::shared_ptr<const vision::Face> Scorer::face_of(const Encoded& encoded) {
  if (!encoded.fault.empty()) throw Error("{}", encoded.fault);
  std::shared_ptr<const vision::Face> face = encoded.face;
  if (!face) {
    const ImageRecord image = read_image(session_.database, encoded.id());
    const ImageRecord* const images[] = {&image};
    for_each_face(session_, images, verifier().reads_colour(),
                  [&](size_t, const auto& loaded) { face = loaded; });
  }
  return encoded.view && verifier().can_read(*face) ? face : nullptr;
}

std::vector<int> views_among(const Encodings& faces) {
  std::set<int> views;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    if (encoded->view) views.insert(*encoded->view);
  }
  return {views.begin(), views.end()};
}

}  // namespace face::store
