// Stored images as clustering sees them: a vector, a photo, and whether the face is a good one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "methods/clustering/groups.h"
#include "store/models/models.h"

namespace face::store {

// The mean likeness from which two groups of faces are one person.
inline constexpr double default_link_threshold = 0.46;

struct Likening {
  std::optional<std::string> model;  // an embedding
  std::optional<double> threshold;
};

std::shared_ptr<const Model> embedding_model(Snapshot& snapshot, const Likening& likening);

// Whether embedding_model() would find one without a name.
bool has_embedding_model(Snapshot& snapshot);

struct StoredFaces {
  std::vector<int64_t> ids;
  std::vector<methods::GroupedFace> faces;
  std::vector<std::string> people;  // by their numbers
};

// Throws Error for an unknown id. People are numbered in the order of their first faces. With
// `save`, what had to be computed from photos is written as it goes; otherwise nothing is.
StoredFaces read_faces(Snapshot& snapshot, const Model& model, std::vector<int64_t> ids,
                       bool save = false);

}  // namespace face::store
