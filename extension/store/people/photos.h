// The faces that share a stored photo: where they are, and the photo without some of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/db/session.h"
#include "vision/editing/pictures.h"

namespace face::store {

struct PlacedFace {
  int64_t id = 0;
  std::string subject;
  std::optional<vision::FaceBox> box;  // nothing for an image without a face

  bool is_at(const vision::FaceBox& place) const { return box && box->is_same_face(place); }
};

// In order of id.
std::vector<PlacedFace> faces_in_file(Database& database, int64_t file_id);

// The middle of an image's face, if its photo has other stored faces.
std::optional<vision::Point> place_among_others(Database& database, int64_t id);

// Covers the subject's face in each photo that stays for someone else's sake, and returns how many
// those are. Call it, in a write, before their images are deleted.
int64_t blank_in_shared_photos(Session& session, const std::string& subject);

// A JPEG of each image's face, made on all threads; empty for an image that is only a vector.
std::vector<Bytes> thumbnails_of(Session& session, std::span<const int64_t> ids, int side);

}  // namespace face::store
