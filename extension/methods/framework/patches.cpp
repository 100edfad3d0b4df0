#include "methods/framework/patches.h"

#include <cmath>

#include "methods/framework/recipe.h"

namespace face::methods {
namespace {

std::vector<int> starts(int length, int size, int stride) {
  const double room = length - size;
  const int gaps = static_cast<int>(std::lround(room / stride));
  if (gaps == 0) return {(length - size) / 2};
  std::vector<int> positions(gaps + 1);
  for (int i = 0; i <= gaps; ++i) positions[i] = static_cast<int>(std::lround(i * room / gaps));
  return positions;
}

}  // namespace

std::vector<Patch> patch_grid(int width, int height, int size, int stride) {
  std::vector<Patch> patches;
  for (const int top : starts(height, size, stride)) {
    for (const int left : starts(width, size, stride)) {
      Patch& patch = patches.emplace_back();
      for (int y = top; y < top + size; ++y) {
        for (int x = left; x < left + size; ++x) patch.push_back(y * width + x);
      }
    }
  }
  return patches;
}

Setting patch_sizes_setting(const std::vector<int>& fixed) {
  constexpr int smallest = 2;
  return integers_setting("patch_sizes", fixed, smallest, lucey_chen_crop.width);
}

}  // namespace face::methods
