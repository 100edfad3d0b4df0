// Sorting faces by person: face_cluster, which only answers, and face_assign, which labels them.
#pragma once

#include <optional>
#include <vector>

#include "store/people/faces.h"

namespace face::store {

struct Clustered {
  int64_t image_id;
  std::optional<int64_t> cluster;  // from 1; nothing for an image without a face
};

// Each image once, in order of id. Their subjects play no part.
std::vector<Clustered> cluster_images(Session& session, std::vector<int64_t> ids,
                                      const Likening& likening);

struct Assigned {
  int64_t joined = 0;   // faces that went to subjects who were there before
  int64_t grouped = 0;  // and to new ones
  int64_t new_people = 0;
  int64_t without_face = 0;  // images that stay without a subject
};

// Gives each face without a subject to a known one, or to a new and provisional one.
Assigned assign_faces(Session& session, const Likening& likening);

}  // namespace face::store
