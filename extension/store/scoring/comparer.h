// Scores faces with one model. Scalar calls, face_match, face_evaluate and search all end here,
// which is why they agree to the bit.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "store/db/snapshot.h"
#include "store/images/images.h"
#include "store/models/models.h"
#include "vision/analyse.h"

namespace face::store {

// One side of a comparison: an image's id, a blob, or a vector. A blob is a photo file, unless the
// model compares stored vectors.
using Operand = std::variant<int64_t, ByteView, std::vector<float>>;

using Encodings = std::vector<std::shared_ptr<Encoded>>;

// Empty until it is computed.
inline std::vector<float>& template_for(Encoded& face, methods::Side side, int other_view) {
  return face
      .templates[(side == methods::Side::probe ? face.templates.size() / 2 : 0) + other_view];
}

class Comparer {
 public:
  // `model` must outlive the comparer. Trims the template cache.
  Comparer(Snapshot& snapshot, const Model& model) : snapshot_(snapshot), model_(model) {
    snapshot.cache.templates.trim(snapshot.budget(Cache::templates_share));
  }

  const methods::Verifier& verifier() const { return *model_.verifier; }

  // Null for an id or a vector.
  const ByteView* photo_in(const Operand& operand) const {
    return verifier().needs().vector ? nullptr : std::get_if<ByteView>(&operand);
  }

  // Finds each face's view. Throws Error for an unknown id or an unreadable photo.
  const std::shared_ptr<Encoded>& describe(int64_t id);
  Encodings describe(std::span<const int64_t> ids);
  Encodings describe(std::span<const Operand> operands);
  std::shared_ptr<Encoded> describe(Image image) const {
    return start_encoding(std::move(image), false);
  }

  // Computes, on all threads, the templates that `faces` lack against `other_views`.
  void encode(const Encodings& faces, methods::Side side, std::span<const int> other_views);
  void encode_for_all_pairs(const Encodings& gallery, const Encodings& probes);

  // Encodes either face if need be. Nothing if one has no usable face, or if the model needs a
  // reference and neither is one. Error if one has a fault.
  std::optional<double> score(const std::shared_ptr<Encoded>& gallery,
                              const std::shared_ptr<Encoded>& probe);
  std::optional<double> score(int64_t gallery_id, int64_t probe_id);

  // Nothing if it has no usable face.
  std::optional<Image> image_of(const Encoded& encoded, const methods::Needs& needs);

  // The matcher for a face on one side, or null.
  const methods::Matcher* matcher(methods::Side side, int own_view, int other_view) const;

 private:
  // A template that faces are to have.
  struct Wanted {
    methods::Side side;
    int other_view;
  };
  using Wants = std::vector<Wanted>;
  static Wants wants(methods::Side side, std::span<const int> other_views);

  std::shared_ptr<Encoded> start_encoding(Image image, bool is_stored) const;
  std::shared_ptr<Encoded> describe_vector(std::vector<float> vector) const;
  // False if it needs the photo.
  bool judge(Encoded& encoded, const Image& image) const;
  bool lacks(Encoded& encoded, Wanted wanted) const;
  void encode(const Encodings& faces, const Wants& wants);
  // The faces have one view.
  void fill(std::span<const std::shared_ptr<Encoded>> faces, const Wants& wants) const;
  void fill_from_memory(Encodings faces, const Wants& wants);
  void fill_from_photos(Encodings faces, const Wants& wants);
  bool read_stored_template(Encoded& encoded, int probe_view);

  Snapshot& snapshot_;
  const Model& model_;
};

// A face that is not stored.
Image image_from(const vision::Analysis& analysis);

// The distinct views of the faces that have one.
std::vector<int> views_among(const Encodings& faces);

}  // namespace face::store
