// Landmark files that each belong to one photo: .pts, .asf, .pos and .eye.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "loader/formats/tree.h"
#include "loader/text/rows.h"

namespace face::loader {

// Where landmarks lie outside a dataset's own tree, and how to read them.
struct LandmarkOptions {
  std::vector<std::filesystem::path> roots;  // files or folders; they overrule the tree's own
  std::string points;  // which points are the eyes and the nose tip, from 0: "36-41,42-47,30"
};

// Two orders of 68 points are in use. Their shapes tell them apart; this settles a tie.
enum class Usual68 { ibug, xm2vts };

// Fills in each image's missing landmarks from the files that are named after it. The photos must
// be in `tree`.
void add_point_files(Dataset& dataset, std::span<const File> tree, const LandmarkOptions& options,
                     Usual68 usual = Usual68::ibug);

// Once all landmarks are read. Throws Error for a root that had none for these images.
void require_landmarks_used(const Dataset& dataset, const LandmarkOptions& options);

// The pairs of numbers from cell `first` on, named in turn. There must be two at least.
vision::Landmarks read_named_points(Rows& rows, size_t first,
                                    const std::vector<std::string>& names);

// The files below options.roots, then those of `tree`.
std::vector<File> with_landmark_files(std::span<const File> tree, const LandmarkOptions& options);

}  // namespace face::loader
