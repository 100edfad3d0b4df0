// Templates rounded to eight bits, with enough kept of the rounding to bound every score. A search
// scans these, a quarter of the bytes, and computes exactly only the scores that might win.
//
// Column j of row i is mean[j] + step[j] (c[i][j] + e[i][j]), with c an integer within 127 and e
// its rounding error. A probe p becomes u = step * p = t (q + d) likewise. Then
//
//   row . p = mean . p + t (q . c) + t (d . c) + u . e,
//
// and by Cauchy-Schwarz the last two terms are within t |d| |c| + |u| |e|. The last two columns,
// where methods keep their large offsets, are not rounded.
#pragma once

#include <cstddef>
#include <cstdint>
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

  // Appends, probe by probe, every row whose score might reach that probe's floor.
  void screen(std::span<const float* const> probes, std::span<const float> floors,
              std::vector<ScoreBound>& survivors,
              InstructionSet set = best_instruction_set()) const;

 private:
  friend struct Screen;

  static constexpr size_t offset_columns = 2;

  // What 64 rows have besides their codes.
  struct alignas(64) TileFloats {
    float code_norm[tile_rows];
    float error_norm[tile_rows];
    float offsets[offset_columns][tile_rows];  // less their means
  };

  RoundedRows(size_t rows, size_t length);

  size_t rows_;
  size_t length_;
  size_t coded_;  // the columns that are rounded
  size_t quads_;
  size_t tiles_;
  std::vector<float> mean_;
  std::vector<float> step_;
  std::vector<Slab> codes_;  // c + 128
  std::vector<TileFloats> floats_;
};

}  // namespace face::kernels
