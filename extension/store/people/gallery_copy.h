// Copying a gallery from one database to another, which serves to export it and to import it.
#pragma once

#include <string>

#include "store/db/session.h"

namespace face::store {

struct Copied {
  int64_t images = 0;  // in the gallery
  int64_t added = 0;   // of those, the ones that were not there yet
};

// Copies its enrolments and images, with their names, subjects, attributes, poses, photos,
// landmarks and vectors, wholly or not at all. Ids are new. Throws Error where `to` has another
// image, pose or provisional subject under one of the names.
Copied copy_gallery(Session& from, Session& to, const std::string& gallery);

}  // namespace face::store
