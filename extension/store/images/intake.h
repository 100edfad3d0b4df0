// Adding photos and vectors: what face_add does for one, and importers for a batch.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/images/images.h"
#include "vision/analyse.h"

namespace face::store {

// An image on its way in. Its pose is a name, angles (they get a name), both, or neither (they are
// estimated); its landmarks are those that are given.
struct Arrival {
  Image image;     // with an id, a stored image whose landmarks and pose are to be found again
  ByteView photo;  // the file, which is stored as it is; empty for a vector
  std::string attributes = "{}";  // a JSON object
  std::optional<int> face;        // which of several faces: 1 is the largest
  vision::IfUnclear if_unclear = vision::IfUnclear::refuse;
  bool any_vector_length = false;  // otherwise it must be that of the vectors already stored
  bool keeps_landmarks = false;    // of a stored image: only its pose changes
  const vision::Analysis* analysis = nullptr;  // of a face already found, which needs no subject
  std::string source;  // of the vector. A stored image of that name gains one from a named source
};

struct Added {
  int64_t id = 0;
  std::string error;          // why nothing was stored
  bool is_unclear = false;    // it was stored without a face, since any of several might be meant
  bool used_cascade = false;  // the fallback detector looked at it, for want of a stored network
};

// Decodes and analyses the photos on all threads, then stores them all at once. An image that is
// already stored with the same subject, name and content is neither decoded nor changed. A fault in
// one image is reported in its result; a fault of the database is thrown.
std::vector<Added> add_images(Session& session, std::span<const Arrival> arrivals);

// One image, whose fault is thrown.
int64_t add_image(Session& session, const Arrival& arrival);

// The id of the row of face_files that holds this photo, which is added if there is none.
int64_t store_file(Database& database, std::string_view fingerprint, ByteView photo);

// Looks again for the landmarks and pose of a stored photo, but for those that were given.
void redetect(Session& session, int64_t id, std::optional<int> face);

// Whether a stored photo has the points that registration needs.
bool has_face(Database& database, int64_t id);

// Those of a stored photo that did not come from a detector or a generic head.
vision::Landmarks given_landmarks(Database& database, int64_t id);

// To an image that has none from that source.
void attach_vector(Database& database, int64_t id, const std::vector<float>& vector,
                   std::string_view source = "");

// The new image takes the old one's name, and its place in galleries and protocols. The old one is
// deleted, with its scores.
void replace_image(Database& database, int64_t old_id, int64_t new_id);

// Does nothing if it is there.
void add_subject(Database& database, std::string_view subject);

// `attributes` are JSON objects.
void relabel_image(Database& database, int64_t id, std::string_view subject,
                   std::string_view attributes);
void set_attributes(Database& database, std::string_view subject, std::string_view attributes);

}  // namespace face::store
