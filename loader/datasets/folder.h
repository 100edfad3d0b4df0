// Plain folders of photos: one folder per person, or names that follow a pattern.
#pragma once

#include <filesystem>
#include <string>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct FolderOptions {
  std::string dataset;  // a prefix for subject and image names
  std::string pattern;  // see NamePattern; needs {subject}, and knows {pose}, {yaw} and {pitch}
  LandmarkOptions landmarks;
};

// An image is named by its path below `root`.
Dataset read_folder(const std::filesystem::path& root, const FolderOptions& options = {});

}  // namespace face::loader
