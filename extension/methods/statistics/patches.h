// Cutting a crop into square patches (Lucey & Chen, Figure 7).
#pragma once

#include <vector>

#include "training/settings.h"

namespace face::methods {

// The indices of one patch's pixels in its crop, row by row.
using Patch = std::vector<int>;

struct Rectangle {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

Patch patch_at(const Rectangle& area, int crop_width);

// Where patches begin along one side of a crop, as in patch_grid().
std::vector<int> patch_starts(int length, int size, int stride);

// Square patches about `stride` apart, spread evenly so that the outer ones touch the crop's edges.
std::vector<Patch> patch_grid(int width, int height, int size, int stride);

// `patch_sizes`, in pixels of lucey_chen_crop.
Setting patch_sizes_setting(const std::vector<int>& fixed);

}  // namespace face::methods
