// Labeled Faces in the Wild, and pair lists in its format.
#pragma once

#include <filesystem>
#include <vector>

#include "loader/records.h"

namespace face::loader {

// Without `pair_files`, every pairs*.txt below `root` is read, or else those beside it.
Dataset read_lfw(const std::filesystem::path& root,
                 const std::vector<std::filesystem::path>& pair_files);

}  // namespace face::loader
