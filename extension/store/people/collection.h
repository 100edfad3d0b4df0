// Adding every face of a photo: what face_add_all does for one, and `import photos` for a batch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/db/session.h"

namespace face::store {

inline constexpr int default_min_size = 32;
inline constexpr int largest_min_size = 100'000;

struct Collecting {
  int min_size = default_min_size;  // of the longer side of a face's box, in pixels
  bool again = false;               // also search photos that were searched in this way before
};

struct WholePhoto {
  std::string name;  // its faces are name#1, name#2, ...; by default it is made from the content
  ByteView file;
  std::string stamp;  // if not empty, what is_collected() will know it by without reading it
};

struct Collected {
  std::vector<int64_t> ids;  // of all the photo's stored faces
  size_t added = 0;
  size_t too_small = 0;
  bool was_searched = false;
  bool has_forgotten = false;  // someone was erased from it, so it is not searched
  std::string error;           // why it could not be
};

// Searches the photos on all threads, then stores all their new faces at once, without subjects. A
// photo without a face is not stored. A fault of one photo is reported in its result.
std::vector<Collected> collect_faces(Session& session, std::span<const WholePhoto> photos,
                                     const Collecting& collecting);

// For each stamp, whether collect_faces() has dealt with it in this way.
std::vector<bool> is_collected(Session& session, std::span<const std::string> stamps,
                               const Collecting& collecting);

}  // namespace face::store
