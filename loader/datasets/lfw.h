// Labeled Faces in the Wild, and pair lists in its format.
#pragma once

#include <filesystem>
#include <vector>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct LfwOptions {
  LandmarkOptions landmarks;
  std::vector<std::filesystem::path> pairs;  // empty: the lists below the root, or else beside it
};

Dataset read_lfw(const std::filesystem::path& root, const LfwOptions& options);

}  // namespace face::loader
