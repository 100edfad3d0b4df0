// Turning a face by a table of corresponding pixels, taken from 3D heads (Figure 2).
#pragma once

#include <span>
#include <vector>

#include "training/training_set.h"
#include "vision/render/mesh.h"

namespace face::methods {

// A new view's pixel i is the sum of weights[k] * source[indices[k]] over the i-th `taps` of k.
struct LookUpTable {
  static constexpr int taps = 4;  // bilinear

  std::vector<int> indices;
  std::vector<float> weights;
  Vector covered;  // 1 for a pixel that at least half the heads cover; 0, and black, for any other

  Encoder apply(const Encoder& source) const { return source.resample(indices, weights, taps); }
};

// Each head is turned to both views, and placed in their crops by its landmarks. A pixel of `to`
// looks up the mean position, in `from`, of the points that it sees.
LookUpTable make_look_up_table(std::span<const vision::Mesh> heads, const View& from,
                               const View& to, Job& job);

}  // namespace face::methods
