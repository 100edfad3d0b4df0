#include "kernels/byte_products.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/dispatch.h"

namespace face::kernels {

struct ByteKernels {
  static constexpr size_t run_quads = ByteProbes::run_quads;
  static constexpr size_t run_length = ByteProbes::run_length;
  static constexpr float least_t = 1e-32F;  // so that there is something to divide by

  // A tile, and the probes that it is multiplied with.
  struct Operands {
    const Slab* slabs;
    size_t quads;
    size_t runs;
    const int8_t* q;
    const int32_t* starts;

    int32_t quad_of(size_t probe, size_t index) const {
      int32_t bytes = 0;
      std::memcpy(&bytes, q + probe * runs * run_length + index * quad, quad);
      return bytes;
    }
  };

  template <size_t Probes>
  static void portable_tile(const Operands& in, TileProducts* products) {
    for (size_t p = 0; p < Probes; ++p) {
      TileProducts sums;
      std::ranges::fill(sums.values, in.starts[p * in.runs]);
      for (size_t index = 0; index < in.quads; ++index) {
        const int8_t* q = in.q + p * in.runs * run_length + index * quad;
        for (size_t r = 0; r < tile_rows; ++r) {
          for (size_t i = 0; i < quad; ++i) {
            sums.values[r] += static_cast<int16_t>(in.slabs[index].codes[r][i] * q[i]);
          }
        }
      }
      products[p] = sums;
    }
  }

  // Over the quads from `first` on.
  static float portable_row(const Slab* slabs, size_t first, size_t quads, size_t row,
                            const float* u) {
    float sums[quad] = {};
    for (size_t index = first; index < quads; ++index) {
      for (size_t i = 0; i < quad; ++i) {
        sums[i] += static_cast<float>(slabs[index].codes[row][i] - 128) * u[index * quad + i];
      }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

#ifdef __x86_64__

  // A 16-bit lane takes the same two neighbours from each quad of a run. The products of two must
  // not saturate, which needs their |q| to add up to at most 128. The lane's sum may wrap on the
  // way, but must end in range, which needs its 16 |q| to add up to at most 258. Rounding may add
  // a half to each.
  [[FACE_TARGET_AVX2]] static float avx2_least_t(const float* u, size_t runs) {
    constexpr float two_neighbours = 126;
    constexpr float whole_lane = 249;
    __m256 largest_two = _mm256_setzero_ps();
    __m256 largest_lane = _mm256_setzero_ps();
    for (size_t run = 0; run < runs; ++run) {
      __m256 lane = _mm256_setzero_ps();
      FACE_UNROLL for (size_t j = 0; j < run_length; j += 8, u += 8) {
        const __m256 sizes = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), _mm256_load_ps(u));
        const __m256 two = sizes + _mm256_permute_ps(sizes, 0b10'11'00'01);
        largest_two = _mm256_max_ps(largest_two, two);
        lane += two;
      }
      largest_lane = _mm256_max_ps(largest_lane, lane + _mm256_permute2f128_ps(lane, lane, 1));
    }
    const __m256 t = _mm256_max_ps(largest_two / two_neighbours, largest_lane / whole_lane);
    return std::max({least_t, t[0], t[2], t[4], t[6]});
  }

  [[FACE_TARGET_AVX2]] static void avx2_starts(const int8_t* q, size_t runs, int32_t* starts) {
    for (size_t run = 0; run < runs; ++run) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(q) + run);
      const __m256i twos = _mm256_maddubs_epi16(_mm256_set1_epi8(-128), bytes);
      __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(twos), _mm256_extracti128_si256(twos, 1));
      sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
      sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
      starts[run] = _mm_cvtsi128_si32(_mm_sub_epi16(_mm_setzero_si128(), sums));
    }
  }

  template <size_t Probes>
  [[FACE_TARGET_AVX2]] static void avx2_tile(const Operands& operands, TileProducts* products) {
    constexpr size_t lanes = 8;
    constexpr size_t registers = Probes == 1 ? 8 : 2;
    const Operands in = operands;  // which the stores below then cannot alias
    for (size_t first = 0; first < tile_rows; first += registers * lanes) {
      for (size_t run = 0; run < in.runs; ++run) {
        __v16hu sums[Probes][registers];
        FACE_UNROLL for (size_t i = 0; i < Probes * registers; ++i) {
          sums[i / registers][i % registers] =
              __v16hu(_mm256_set1_epi32(in.starts[i / registers * in.runs + run]));
        }
        const size_t end = std::min((run + 1) * run_quads, in.quads);
        for (size_t index = run * run_quads; index < end; ++index) {
          const auto* codes = reinterpret_cast<const __m256i*>(in.slabs[index].codes[first]);
          FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
            const __m256i q = _mm256_set1_epi32(in.quad_of(p, index));
            FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
              sums[p][r] += __v16hu(_mm256_maddubs_epi16(codes[r], q));
            }
          }
        }
        FACE_UNROLL for (size_t i = 0; i < Probes * registers; ++i) {
          __m256i& total =
              reinterpret_cast<__m256i*>(products[i / registers].values + first)[i % registers];
          const __m256i wide =
              _mm256_madd_epi16(__m256i(sums[i / registers][i % registers]), _mm256_set1_epi16(1));
          total = run == 0 ? wide : _mm256_add_epi32(total, wide);
        }
      }
    }
  }

  template <size_t Probes>
  [[FACE_TARGET_AVX512]] static void avx512_tile(const Operands& in, TileProducts* products) {
    constexpr size_t registers = tile_rows / 16;
    __v16si sums[Probes][registers];
    FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
      FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
        sums[p][r] = __v16si(_mm512_set1_epi32(in.starts[p * in.runs]));
      }
    }
    for (size_t index = 0; index < in.quads; ++index) {
      const auto* codes = reinterpret_cast<const __m512i*>(in.slabs[index].codes);
      FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
        const __m512i q = _mm512_set1_epi32(in.quad_of(p, index));
        FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
          sums[p][r] = __v16si(_mm512_dpbusd_epi32(__m512i(sums[p][r]), codes[r], q));
        }
      }
    }
    FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
      FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
        reinterpret_cast<__m512i*>(products[p].values)[r] = __m512i(sums[p][r]);
      }
    }
  }

  [[FACE_TARGET_AVX2]] static float avx2_row(const Slab* slabs, size_t quads, size_t row,
                                             const float* u) {
    Lanes<8>::Floats sums[run_quads / 2] = {};
    size_t index = 0;
    while (index + run_quads <= quads) {
      FACE_UNROLL for (size_t r = 0; r < run_quads / 2; ++r, index += 2) {
        const __m128i two_quads = _mm_unpacklo_epi32(_mm_loadu_si32(slabs[index].codes[row]),
                                                     _mm_loadu_si32(slabs[index + 1].codes[row]));
        const __m256 c = _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(two_quads ^ _mm_set1_epi8(-128)));
        sums[r] = _mm256_fmadd_ps(c, _mm256_load_ps(u + index * quad), sums[r]);
      }
    }
    return fold<8>((sums[0] + sums[1]) + (sums[2] + sums[3])) +
           portable_row(slabs, index, quads, row, u);
  }

#endif

  template <size_t Probes>
  static auto tile_kernel([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
    if (set == InstructionSet::avx512) return avx512_tile<Probes>;
    if (set == InstructionSet::avx2) return avx2_tile<Probes>;
#endif
    return portable_tile<Probes>;
  }

  // Rounds one probe.
  template <int Width>
  [[gnu::always_inline]] static ByteProbes::Rounding run(const float* u, size_t runs,
                                                         int8_t* __restrict q, int32_t* starts) {
    using Floats = typename Lanes<Width>::Floats;
    constexpr bool is_avx2 = Width == 8;
    const size_t length = runs * run_length;
    float t = 0;
    if constexpr (!is_avx2) {
      // The bits of non-negative floats sort as they do, and integers' maximum vectorises.
      int32_t peak = 0;
      for (size_t j = 0; j < length; ++j)
        peak = std::max(peak, std::bit_cast<int32_t>(std::abs(u[j])));
      t = std::max(least_t, std::bit_cast<float>(peak) / 127);
    }
#ifdef __x86_64__
    if constexpr (is_avx2) t = avx2_least_t(u, runs);
#endif

    constexpr float rounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
    const float inverse = 1 / t;
    Floats u_squares = {};
    Floats d_squares = {};
    for (size_t j = 0; j < length; j += Width) {
      const Floats units = *reinterpret_cast<const Floats*>(u + j) * inverse;
      const Floats d = units - ((units + rounder) - rounder);
      u_squares += units * units;
      d_squares += d * d;
    }
    int32_t q_sum = 0;
    for (size_t j = 0; j < length; ++j) {
      q[j] = static_cast<int8_t>(std::bit_cast<int32_t>(u[j] * inverse + rounder));
      q_sum += q[j];
    }
    if constexpr (!is_avx2) starts[0] = -128 * q_sum;
#ifdef __x86_64__
    if constexpr (is_avx2) avx2_starts(q, runs, starts);
#endif
    return {t, std::sqrt(fold<Width>(d_squares)), t * std::sqrt(fold<Width>(u_squares))};
  }
};

ByteProbes::ByteProbes(size_t count, size_t quads, InstructionSet set)
    : quads_(quads),
      runs_per_probe_((quads + run_quads - 1) / run_quads),
      set_(set),
      runs_(count * runs_per_probe_),
      q_(runs_.size() * run_length),
      starts_(runs_.size()) {}

ByteProbes::Rounding ByteProbes::round(size_t probe) {
  const size_t run = probe * runs_per_probe_;
  return Dispatched<ByteKernels>::run(set_, u(probe), runs_per_probe_, &q_[run * run_length],
                                      &starts_[run]);
}

void ByteProbes::products(const Slab* tile, size_t first, size_t count,
                          TileProducts* products) const {
  const auto kernel = count == 1 ? ByteKernels::tile_kernel<1>(set_)
                                 : ByteKernels::tile_kernel<probes_at_once>(set_);
  const size_t run = first * runs_per_probe_;
  kernel({tile, quads_, runs_per_probe_, &q_[run * run_length], &starts_[run]}, products);
}

float ByteProbes::product(const Slab* tile, size_t probe, size_t row) const {
  const auto* u = reinterpret_cast<const float*>(&runs_[probe * runs_per_probe_]);
#ifdef __x86_64__
  if (set_ != InstructionSet::portable) return ByteKernels::avx2_row(tile, quads_, row, u);
#endif
  return ByteKernels::portable_row(tile, 0, quads_, row, u);
}

}  // namespace face::kernels
