// Keeps what was computed from stored photos, in memory and in face_measurements, so that a network
// sees each face once.
#pragma once

#include "store/db/snapshot.h"
#include "vision/image.h"

namespace face::store {

// Gives a stored image its measurements. Whatever is added to them is remembered.
void recall_measurements(Snapshot& snapshot, vision::Image& image);

// Writes one image's measurements, or all that are remembered and not yet written.
void save_measurements(Database& database, const vision::Image& image);
void save_measurements(Snapshot& snapshot);

}  // namespace face::store
