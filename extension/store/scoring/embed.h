// Stored images as a source of features reads them, and as the vectors of an `embedding` model.
#pragma once

#include <span>
#include <vector>

#include "model/vector_source.h"
#include "store/images/images.h"
#include "store/models/models.h"

namespace face::store {

// With their measurements and, unless those stand in for them, their chips.
std::vector<Image> read_images(Snapshot& snapshot, std::span<const int64_t> ids,
                               const methods::Needs& needs);

// Throws Error unless it is an `embedding` model.
const methods::VectorSource& vector_source_of(const Model& model);

struct Embedded {
  std::vector<float> vector;  // of unit length; empty if the image has no face
  bool is_reference = true;   // by the rule that holds for any camera
};

// It writes nothing.
std::vector<Embedded> embed_images(Snapshot& snapshot, const Model& model,
                                   std::span<const int64_t> ids);

}  // namespace face::store
