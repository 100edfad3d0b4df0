// Adding photos and vectors: what face_add does for one, and importers for a batch.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/session.h"
#include "support/bytes.h"
#include "vision/face.h"

namespace face::store {

struct NewImage {
  std::string subject;
  std::string name;                // empty: made from the subject and the content
  ByteView photo;                  // the file, which is stored as it is; empty for a vector
  std::vector<float> vector;       // an embedding computed elsewhere, alone or beside a photo
  bool any_vector_length = false;  // otherwise it must be that of the vectors already stored
  // A name alone, angles alone (they get a name), both, or neither (they are estimated).
  vision::Pose pose;
  vision::Landmarks landmarks;
  std::string attributes = "{}";  // a JSON object
  std::optional<int> face;        // which of several faces: 1 is the largest
};

struct Added {
  enum class Outcome {
    stored,
    already_there,  // the same subject, name and content: nothing was decoded or changed
    several_faces,  // nothing was stored, here and below; `error` says why
    refused,
  };

  Outcome outcome = Outcome::refused;
  int64_t id = 0;
  bool has_face = false;
  bool used_cascade = false;  // the fallback detector looked at it, for want of a stored network
  std::string error;
};

// Decodes and analyses the photos on all threads, then stores each by one statement. A fault in one
// image is reported in its result; a fault of the database is thrown.
std::vector<Added> add_images(Session& session, std::span<const NewImage> images);

// Stores the image without landmarks, so that its trials count as failures to acquire. For a batch
// that should go on past several_faces.
Added add_without_face(Session& session, const NewImage& image);

}  // namespace face::store
