// FERET, gray and colour, as NIST distributes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct FeretOptions {
  LandmarkOptions landmarks;
  std::vector<std::filesystem::path> lists;  // partition lists outside the tree
  uint64_t seed = 0;                         // of Lucey & Chen's two groups
};

Dataset read_feret(const std::filesystem::path& root, const FeretOptions& options);

// What a name such as 00042fa010a_940128.tif.bz2 (gray) or 00042_940128_fa_a.ppm (colour) says.
struct FeretName {
  std::string image;    // feret/00042fa010a_940128
  std::string subject;  // feret/00042
  std::string pose;
  std::string variant;  // a letter for glasses, another hairstyle or a retouched copy
  std::string date;     // 1994-01-28
  bool colour = false;
};

std::optional<FeretName> parse_feret_name(const std::filesystem::path& file);

// Fills in landmarks and attributes from NIST's ground truths and CSU's coordinates, earlier files
// first.
void add_feret_truths(Dataset& dataset, std::span<const File> files);

// The map between the releases, and the gray one's training list.
bool is_feret_map(const File& file);
bool is_feret_training_list(const File& file);

// Where NIST's map between the releases is among the files, a gray photo takes the subject of its
// colour original, and names that as what it is a copy of.
void add_feret_map(Dataset& dataset, std::span<const File> files);

// fb, fc, dup1, dup2 and the colour set's poses, from whichever lists are among the files.
void add_feret_partitions(Dataset& dataset, std::span<const File> files);

}  // namespace face::loader
