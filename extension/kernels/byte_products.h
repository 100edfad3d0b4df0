// Inner products of eight-bit rows with probes: the inner loops of search. The symbols are those of
// rounded_rows.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/instruction_set.h"

namespace face::kernels {

inline constexpr size_t tile_rows = 64;
inline constexpr size_t quad = 4;  // the columns that one instruction sums
inline constexpr size_t probes_at_once = 4;

// Four columns of 64 rows, row by row, as c + 128. In this layout a register's lanes are different
// rows, so no sum across lanes is ever needed. A tile is the slabs of all the columns.
struct alignas(64) Slab {
  uint8_t codes[tile_rows][quad];
};

struct alignas(64) TileProducts {
  int32_t values[tile_rows];
};

// Probes u, each also as t (q + d), with integers q as large as the instruction set can sum.
class ByteProbes {
 public:
  struct Rounding {
    float t;
    float d_norm;
    float u_norm;
  };

  ByteProbes(size_t count, size_t quads, InstructionSet set);

  // Fill it, and then call round().
  float* u(size_t probe) { return reinterpret_cast<float*>(&runs_[probe * runs_per_probe_]); }
  Rounding round(size_t probe);

  // q . c for all the rows of a tile, and for 1 or `probes_at_once` probes.
  void products(const Slab* tile, size_t first, size_t count, TileProducts* products) const;

  // u . c for one row.
  float product(const Slab* tile, size_t probe, size_t row) const;

 private:
  friend struct ByteKernels;

  // AVX2 sums this many quads in 16 bits before it widens them, which saves a third of its work.
  static constexpr size_t run_quads = 8;
  static constexpr size_t run_length = run_quads * quad;

  struct alignas(64) Run {
    float u[run_length];
  };

  size_t quads_;
  size_t runs_per_probe_;
  InstructionSet set_;
  std::vector<Run> runs_;  // padded with zeros
  std::vector<int8_t> q_;  // likewise
  // What a sum starts from, to cancel the codes' 128. For AVX2, two 16-bit halves for each run;
  // otherwise only a probe's first is used.
  std::vector<int32_t> starts_;
};

}  // namespace face::kernels
