// Celebrities in Frontal-Profile, and its two protocols.
#pragma once

#include <filesystem>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct CfpOptions {
  LandmarkOptions landmarks;
};

// Where the tree has no photos, the protocols are of the images that are already stored.
Dataset read_cfp(const std::filesystem::path& root, const CfpOptions& options);

}  // namespace face::loader
