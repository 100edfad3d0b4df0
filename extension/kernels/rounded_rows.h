// Templates rounded to eight bits, with enough kept of the rounding to bound every score. A search
// scans these, a quarter of the bytes, and computes exactly only the scores that might win.
//
// Column j of row i is mean[j] + step[j] (c[i][j] + e[i][j]), with c an integer within 127 and e
// its rounding error. A probe p becomes u = step * p = t (q + d) likewise. Then
//
//   row . p = mean . p + t (q . c) + t (d . c) + u . e,
//
// and by Cauchy-Schwarz the last two terms are within t |d| |c| + |u| |e|. For the few rows that
// pass this test, u . c is computed in floats, which leaves only |u| |e| in doubt.
//
// A few columns that vary far more than the others, as offsets and leading components do, would
// swamp these bounds, and so are not rounded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/byte_products.h"
#include "support/bytes.h"

namespace face::kernels {

// dot(row, probe) is within [low, high].
struct ScoreBound {
  uint32_t probe;
  uint32_t row;
  float low;
  float high;
};

class RoundedRows {
 public:
  static constexpr size_t max_length = 60'000;  // beyond which the integer sums could overflow

  RoundedRows(std::span<const float* const> rows, size_t length);
  // Throws Error unless it reads that many rows of that length.
  RoundedRows(ByteReader& reader, size_t rows, size_t length);
  void write(ByteWriter& writer) const;

  size_t bytes() const;

  // Offers every row whose score might reach that probe's floor. `offer` may raise the floors.
  using Offer = std::function<void(const ScoreBound&)>;
  void screen(std::span<const float* const> probes, std::span<const float> floors,
              const Offer& offer, InstructionSet set = best_instruction_set()) const;

 private:
  friend class Screen;

  static constexpr size_t most_exact_columns = 32;

  // One number for each row of a tile.
  struct alignas(64) Strip {
    float values[tile_rows];
  };

  // A tile's strips: |c|, |e|, and then each exact column less its mean.
  enum StripIndex { code_norms, error_norms, first_exact };
  size_t strips_per_tile() const { return first_exact + exact_.size(); }

  void measure_columns(std::span<const float* const> rows);
  void derive_columns();
  RoundedRows(size_t rows, size_t length);

  size_t rows_;
  size_t length_;
  size_t quads_;
  size_t tiles_;
  std::vector<float> mean_;
  std::vector<float> reach_;  // the farthest that any row is from the mean
  std::vector<uint32_t> exact_;
  std::vector<float> step_;     // derived: reach / 127, or 0 for an exact or constant column
  std::vector<float> largest_;  // derived: |mean| + reach
  std::vector<Slab> codes_;
  std::vector<Strip> strips_;
};

}  // namespace face::kernels
