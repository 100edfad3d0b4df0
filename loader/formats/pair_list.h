// Lists of pairs of photos, each of one person or of two: LFW's, and those made in its likeness.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "loader/records.h"

namespace face::loader {

struct ListedPair {
  ClaimedPair pair;  // by path: LFW's "Ann 1" is Ann/Ann_0001.jpg
  std::string fold;
};

// Rows are "Ann 1 4" and "Ann 2 Bob 1", or two paths with 1 or 0 before or after them. A first row
// may count the folds and their pairs; without one, equal runs of each kind in turn are folds.
// Nothing if the file has no such row.
std::optional<std::vector<ListedPair>> read_pair_list(const std::filesystem::path& file);

}  // namespace face::loader
