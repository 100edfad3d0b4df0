#include "kernels/byte_products.h"

#include <algorithm>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/dispatch.h"

namespace face::kernels {
namespace {

// Each kernel does one tile. A probe's products are `stride` apart.
struct Tile {
  const Slab* slabs;
  size_t quads;
  const int8_t* probes;
  int32_t* products;
  size_t stride;

  int32_t quad_of(size_t probe, size_t index) const {
    int32_t bytes = 0;
    std::memcpy(&bytes, probes + (probe * quads + index) * quad, quad);
    return bytes;
  }
};

template <size_t Probes>
void portable_tile(const Tile& tile) {
  for (size_t p = 0; p < Probes; ++p) {
    int32_t sums[tile_rows] = {};
    for (size_t q = 0; q < tile.quads; ++q) {
      const int8_t* probe = tile.probes + (p * tile.quads + q) * quad;
      for (size_t r = 0; r < tile_rows; ++r) {
        for (size_t i = 0; i < quad; ++i) {
          sums[r] += static_cast<int16_t>(tile.slabs[q].codes[r][i] * probe[i]);
        }
      }
    }
    std::ranges::copy(sums, tile.products + p * tile.stride);
  }
}

#ifdef __x86_64__

template <size_t Probes>
[[FACE_TARGET_AVX2]] void avx2_tile(const Tile& tile) {
  constexpr size_t lanes = 8;
  constexpr size_t registers = tile_rows / lanes / Probes;  // eight sums in all
  const __m256i ones = _mm256_set1_epi16(1);
  for (size_t first = 0; first < tile_rows; first += registers * lanes) {
    __v8si sums[Probes][registers] = {};
    for (size_t q = 0; q < tile.quads; ++q) {
      const auto* codes = reinterpret_cast<const __m256i*>(tile.slabs[q].codes[first]);
      FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
        const __m256i probe = _mm256_set1_epi32(tile.quad_of(p, q));
        FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
          sums[p][r] += __v8si(_mm256_madd_epi16(_mm256_maddubs_epi16(codes[r], probe), ones));
        }
      }
    }
    FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
      FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
        int32_t* products = tile.products + p * tile.stride + first + r * lanes;
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(products), __m256i(sums[p][r]));
      }
    }
  }
}

template <size_t Probes>
[[FACE_TARGET_AVX512]] void avx512_tile(const Tile& tile) {
  constexpr size_t lanes = 16;
  constexpr size_t registers = tile_rows / lanes;
  __v16si sums[Probes][registers] = {};
  for (size_t q = 0; q < tile.quads; ++q) {
    const auto* codes = reinterpret_cast<const __m512i*>(tile.slabs[q].codes);
    FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
      const __m512i probe = _mm512_set1_epi32(tile.quad_of(p, q));
      FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
        sums[p][r] = __v16si(_mm512_dpbusd_epi32(__m512i(sums[p][r]), codes[r], probe));
      }
    }
  }
  FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
    FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
      _mm512_storeu_si512(tile.products + p * tile.stride + r * lanes, __m512i(sums[p][r]));
    }
  }
}

#endif

template <size_t Probes>
auto kernel_for([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return avx512_tile<Probes>;
  if (set == InstructionSet::avx2) return avx2_tile<Probes>;
#endif
  return portable_tile<Probes>;
}

}  // namespace

void byte_products(const Slab* rows, size_t tiles, size_t quads, const int8_t* probes,
                   size_t probe_count, int32_t* products, InstructionSet set) {
  const auto kernel = probe_count == 1 ? kernel_for<1>(set) : kernel_for<probes_at_once>(set);
  for (size_t tile = 0; tile < tiles; ++tile) {
    kernel({rows + tile * quads, quads, probes, products + tile * tile_rows, tiles * tile_rows});
  }
}

}  // namespace face::kernels
