#include "methods/statistics/patches.h"

#include <cmath>

#include "training/recipe.h"

namespace face::methods {

Patch patch_at(const Rectangle& area, int crop_width) {
  Patch patch;
  for (int y = area.top; y < area.top + area.height; ++y) {
    for (int x = area.left; x < area.left + area.width; ++x) patch.push_back(y * crop_width + x);
  }
  return patch;
}

std::vector<int> patch_starts(int length, int size, int stride) {
  const double room = length - size;
  const int gaps = static_cast<int>(std::lround(room / stride));
  if (gaps == 0) return {(length - size) / 2};
  std::vector<int> positions(gaps + 1);
  for (int i = 0; i <= gaps; ++i) positions[i] = static_cast<int>(std::lround(i * room / gaps));
  return positions;
}

std::vector<Patch> patch_grid(int width, int height, int size, int stride) {
  std::vector<Patch> patches;
  for (const int top : patch_starts(height, size, stride)) {
    for (const int left : patch_starts(width, size, stride)) {
      patches.push_back(patch_at({left, top, size, size}, width));
    }
  }
  return patches;
}

Setting patch_sizes_setting(const std::vector<int>& fixed) {
  constexpr int smallest = 2;
  return integers_setting("patch_sizes", fixed, smallest, lucey_chen_crop.width);
}

}  // namespace face::methods
