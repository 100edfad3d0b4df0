// Scores faces with one model. Scalar calls, face_match, face_evaluate and search all end here,
// which is why they agree to the bit. Needs a Snapshot.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "store/cache.h"
#include "store/images.h"
#include "store/models.h"

namespace face::store {

// One side of a comparison: an image's id, a blob, or a vector. A blob is a photo file, unless the
// model compares stored vectors.
using Operand = std::variant<int64_t, ByteView, std::vector<float>>;

// One face as one model sees it, with whichever of its templates have been needed so far.
struct Encoded {
  std::optional<int> view;                    // nothing if the face cannot be scored
  std::vector<std::vector<float>> templates;  // by side, then by the other side's view
  uint64_t epoch = 0;

  Cache::TemplateKey key;
  uint64_t signature = 0;
  std::string subject;
  std::string pose;  // if it was given and not estimated
  // Why a comparison is an error. Without one, a face that cannot be scored gives no score.
  std::string fault;

  std::unique_ptr<ImageRecord> record;       // of a stored image, kept until its first encoding
  std::shared_ptr<const vision::Face> face;  // of one that is not stored

  size_t bytes() const;
  int64_t id() const { return key.image; }
  std::vector<float>& template_for(methods::Side side, int other_view) {
    return templates[(side == methods::Side::probe ? templates.size() / 2 : 0) + other_view];
  }
};

using Encodings = std::vector<std::shared_ptr<Encoded>>;

class Scorer {
 public:
  // `model` must outlive the scorer. Trims the template cache.
  Scorer(Session& session, const Model& model) : session_(session), model_(model) {
    session.cache->templates.trim(Cache::budget(session.settings, Cache::templates_share));
  }

  const methods::Verifier& verifier() const { return *model_.verifier; }

  // Finds each face's view. Throws Error for an unknown id or an unreadable photo.
  const std::shared_ptr<Encoded>& describe(int64_t id);
  Encodings describe(std::span<const int64_t> ids);
  Encodings describe(std::span<const Operand> operands);

  // Computes, on all threads, the templates that `faces` lack against `other_views`.
  void encode(const Encodings& faces, methods::Side side, std::span<const int> other_views);
  void encode_for_all_pairs(const Encodings& gallery, const Encodings& probes);

  // Encodes either face if need be. Nothing if one has no usable face; Error if one has a fault.
  std::optional<double> score(const std::shared_ptr<Encoded>& gallery,
                              const std::shared_ptr<Encoded>& probe);
  std::optional<double> score(int64_t gallery_id, int64_t probe_id);

  // With its chip, for showing. Null if it has no usable face.
  std::shared_ptr<const vision::Face> face_of(const Encoded& encoded);

  // The matcher for a face on one side, or null.
  const methods::Matcher* matcher(methods::Side side, int own_view, int other_view) const;

 private:
  using Filler = std::function<void(Encoded&, const vision::Face&)>;

  std::shared_ptr<Encoded> start_encoding(const ImageRecord& image, bool is_stored) const;
  std::shared_ptr<Encoded> describe_vector(std::vector<float> vector) const;
  std::shared_ptr<Encoded> describe_photo(ByteView photo, const vision::Detector& detector) const;
  void fill_from_memory(const Encodings& faces, const Filler& fill);
  void fill_from_photos(Encodings faces, const Filler& fill);
  bool read_stored_template(Encoded& encoded, int probe_view);

  Session& session_;
  const Model& model_;
};

// The distinct views of the faces that have one.
std::vector<int> views_among(const Encodings& faces);

}  // namespace face::store
