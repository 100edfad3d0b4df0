// Reading stored images: their rows, and the faces in their photos.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/session.h"
#include "vision/face.h"

namespace face::store {

inline constexpr size_t max_vector_length = 16'384;

// Everything about an image but its photo.
struct ImageRecord {
  int64_t id = 0;
  std::string subject;
  std::string fingerprint;
  vision::Face face;  // without a chip
  bool has_photo = false;
  bool pose_is_given = false;
  std::optional<vision::Angles> estimated_angles;
  uint64_t signature = 0;  // changes whenever any of the above does
};

// Throws Error for an unknown id.
ImageRecord read_image(Database& database, int64_t id);

// Roughly what a face takes in memory.
size_t bytes_held(const vision::Face& face);

// Empty for an image that is only a vector.
Bytes read_photo(Database& database, int64_t id);

// Calls `use` for each image, in parallel, with its face and chip. Photos are read a bounded batch
// at a time, and their chips are cached.
using FaceUser = std::function<void(size_t index, const std::shared_ptr<const vision::Face>&)>;
void for_each_face(Session& session, std::span<const ImageRecord* const> images, bool with_colour,
                   const FaceUser& use);

// That of the oldest stored vector, if there is one.
std::optional<size_t> stored_vector_length(Database& database);

// Float32 numbers, as sqlite-vec stores them. Throws Error for any other size.
std::vector<float> vector_in(ByteView blob);

// Throws Error for a vector that is empty, too long, all zeros or not finite.
void check_vector(std::span<const float> vector);

}  // namespace face::store
