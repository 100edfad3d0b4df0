// Average linkage: the two groups with the highest mean likeness become one, until no two reach the
// threshold.
#pragma once

#include <optional>
#include <vector>

#include "methods/clustering/groups.h"

namespace face::methods {

// The person of each face, or nothing for an image without one. Known people keep their numbers,
// below `known_people`, and are never merged; new ones follow in the order of their first faces.
// Two faces of one photo are never joined. Unusable faces come last, and each joins the nearest
// group or stays alone.
std::vector<std::optional<size_t>> link_faces(std::vector<GroupedFace> faces, size_t known_people,
                                              float threshold, Job& job);

}  // namespace face::methods
