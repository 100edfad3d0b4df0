// Putting scores in order, which is most of the work in making a score set.
#pragma once

#include <bit>
#include <cstdint>

#include "metrics/score_set.h"

namespace face::metrics {

// Minus zero equals zero, but would differ from it as a key and in a blob.
inline double without_minus_zero(double score) { return score + 0.0; }

// An integer that orders as the score does, for anything but NaN and minus zero.
inline uint64_t sort_key(double score) {
  const auto bits = std::bit_cast<int64_t>(score);
  return bits ^ ((bits >> 63) | INT64_MIN);
}

// By score, then by gallery and probe subject.
void sort(TrialsOfKind& trials);

}  // namespace face::metrics
