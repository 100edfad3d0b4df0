// Integer inner products of eight-bit rows with eight-bit probes: the inner loop of search.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/instruction_set.h"

namespace face::kernels {

inline constexpr size_t tile_rows = 64;
inline constexpr size_t quad = 4;  // the columns that one instruction sums
inline constexpr size_t probes_at_once = 4;

// Four columns of 64 rows, row by row. In this layout a register's lanes are different rows, so no
// sum across lanes is ever needed.
struct alignas(64) Slab {
  uint8_t codes[tile_rows][quad];
};

// The largest magnitude that a probe's numbers may have. AVX2 adds pairs of products in 16 bits.
constexpr int probe_limit(InstructionSet set) { return set == InstructionSet::avx2 ? 63 : 127; }

// products[p * tiles * 64 + r] = row r . probe p. The rows are `tiles` runs of `quads` slabs; the
// probes, 1 or `probes_at_once` of them, are runs of 4 * `quads` bytes.
void byte_products(const Slab* rows, size_t tiles, size_t quads, const int8_t* probes,
                   size_t probe_count, int32_t* products, InstructionSet set);

}  // namespace face::kernels
