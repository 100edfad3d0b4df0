// The score from which a model says "match", at a stated false-match rate.
#pragma once

#include <cstdint>
#include <string_view>

#include "store/models/models.h"

namespace face::store {

// For an impostor who gets `comparisons` tries, and matches if any of them does. Throws Error if
// the model's held-out scores are too few to show so low a rate.
double threshold_for(Database& database, const Model& model, double rate, int64_t comparisons);

// Throws Error for an unknown gallery.
int64_t gallery_size(Database& database, std::string_view gallery);

}  // namespace face::store
