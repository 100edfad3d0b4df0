// RoundedRows::screen(). The symbols are those of rounded_rows.h.
#include <algorithm>
#include <bit>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/dispatch.h"
#include "kernels/rounded_rows.h"

namespace face::kernels {
namespace {

// A bit for each of a tile's numbers that is not below the floor, as a NaN is not.
template <int Width>
uint64_t rows_reaching(const float* highs, float floor) {
  uint64_t bits = 0;
  if (std::all_of(highs, highs + tile_rows, [&](float high) { return high < floor; })) return bits;
  for (size_t r = 0; r < tile_rows; ++r) bits |= uint64_t{!(highs[r] < floor)} << r;
  return bits;
}

#ifdef __x86_64__

template <>
[[FACE_TARGET_AVX2]] inline uint64_t rows_reaching<8>(const float* highs, float floor) {
  uint64_t bits = 0;
  FACE_UNROLL for (size_t r = 0; r < tile_rows; r += 8) {
    const __m256 reach =
        _mm256_cmp_ps(_mm256_load_ps(highs + r), _mm256_set1_ps(floor), _CMP_NLT_UQ);
    bits |= static_cast<uint64_t>(_mm256_movemask_ps(reach)) << r;
  }
  return bits;
}

template <>
[[FACE_TARGET_AVX512]] inline uint64_t rows_reaching<16>(const float* highs, float floor) {
  uint64_t bits = 0;
  FACE_UNROLL for (size_t r = 0; r < tile_rows; r += 16) {
    bits |=
        uint64_t{_mm512_cmp_ps_mask(_mm512_load_ps(highs + r), _mm512_set1_ps(floor), _CMP_NLT_UQ)}
        << r;
  }
  return bits;
}

#endif

}  // namespace

class Screen {
 public:
  Screen(const RoundedRows& rows, std::span<const float* const> probes,
         std::span<const float> floors, const RoundedRows::Offer& offer, InstructionSet set)
      : rows_(rows),
        probes_(probes),
        floors_(floors),
        offer_(offer),
        bytes_(probes.size(), rows.quads_, set),
        weights_(probes.size()) {}

  // Tile by tile, so that each stays in the nearest cache while all the probes meet it.
  template <int Width>
  [[gnu::always_inline]] static void run(Screen* screen) {
    const size_t count = screen->probes_.size();
    for (size_t probe = 0; probe < count; ++probe) screen->weigh<Width>(probe);
    for (size_t tile = 0; tile < screen->rows_.tiles_; ++tile) {
      screen->fetch_strips(tile);
      size_t probe = 0;
      for (; probe + probes_at_once <= count; probe += probes_at_once)
        screen->scan<Width, probes_at_once>(tile, probe);
      for (; probe < count; ++probe) screen->scan<Width, 1>(tile, probe);
    }
  }

 private:
  using Strip = RoundedRows::Strip;

  // A probe's share of the bounds.
  struct Weights {
    float base;  // mean . p
    float slack;
    float t;
    float by_code_norm;
    float by_error_norm;
    float exact[RoundedRows::most_exact_columns];
  };

  const Slab* slabs_of(size_t tile) const { return &rows_.codes_[tile * rows_.quads_]; }
  const Strip* strips_of(size_t tile) const {
    return &rows_.strips_[tile * rows_.strips_per_tile()];
  }

  // They then arrive while the tile's codes are multiplied.
  [[gnu::always_inline]] void fetch_strips(size_t tile) const {
    for (const Strip& strip : std::span(strips_of(tile), rows_.strips_per_tile())) {
      for (size_t r = 0; r < tile_rows; r += 16) __builtin_prefetch(strip.values + r);
    }
  }

  template <int Width>
  [[gnu::always_inline]] void weigh(size_t index) {
    using Floats = typename Lanes<Width>::Floats;
    using Ints = typename Lanes<Width>::Ints;
    const float* probe = probes_[index];
    const float* upcoming = probes_[std::min(index + 2, probes_.size() - 1)];
    const float* mean = rows_.mean_.data();
    const float* step = rows_.step_.data();
    const float* largest = rows_.largest_.data();
    const size_t length = rows_.length_;
    float* u = bytes_.u(index);
    Floats bases = {};
    Floats magnitudes = {};
    size_t j = 0;
    for (; j + Width <= length; j += Width) {
      __builtin_prefetch(upcoming + j);
      const Floats p = *reinterpret_cast<const Floats*>(probe + j);
      bases += *reinterpret_cast<const Floats*>(mean + j) * p;
      magnitudes += *reinterpret_cast<const Floats*>(largest + j) * Floats(Ints(p) & INT32_MAX);
      *reinterpret_cast<Floats*>(u + j) = *reinterpret_cast<const Floats*>(step + j) * p;
    }
    float base = fold<Width>(bases);
    float magnitude = fold<Width>(magnitudes);  // at least the sum of |row[j] p[j]|, for any row
    for (; j < length; ++j) {
      base += mean[j] * probe[j];
      magnitude += largest[j] * std::abs(probe[j]);
      u[j] = step[j] * probe[j];
    }
    const ByteProbes::Rounding rounding = bytes_.round(index);

    // Covers float rounding, in dot() and here.
    const float epsilon = (static_cast<float>(length) / 2 + 128) * 0x1p-24F;
    Weights& weights = weights_[index];
    weights.base = base;
    weights.slack = epsilon * magnitude + 1e-30F;
    weights.t = rounding.t;
    weights.by_code_norm = rounding.t * rounding.d_norm * (1 + epsilon);
    weights.by_error_norm = rounding.u_norm * (1 + epsilon);
    for (size_t x = 0; x < rows_.exact_.size(); ++x) weights.exact[x] = probe[rows_.exact_[x]];
  }

  // Each strip is loaded once for all the probes.
  template <int Width, size_t Probes>
  [[gnu::always_inline]] void scan(size_t tile, size_t first_probe) {
    using Floats = typename Lanes<Width>::Floats;
    using Ints = typename Lanes<Width>::Ints;
    constexpr size_t registers = Width == 16 ? 4 : 2;
    const Strip* strips = strips_of(tile);
    const Weights* weights = &weights_[first_probe];
    const size_t exact_columns = rows_.exact_.size();
    TileProducts products[Probes];
    bytes_.products(slabs_of(tile), first_probe, Probes, products);

    Strip known[Probes];  // the exact columns' share of each score
    Strip highs[Probes];  // without the base and the slack
    for (size_t first = 0; first < tile_rows; first += registers * Width) {
      Floats sums[Probes][registers] = {};
      for (size_t x = 0; x < exact_columns; ++x) {
        const auto* column =
            reinterpret_cast<const Floats*>(strips[RoundedRows::first_exact + x].values + first);
        FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
          FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
            sums[p][r] += column[r] * weights[p].exact[x];
          }
        }
      }
      FACE_UNROLL for (size_t r = 0; r < registers; ++r) {
        const size_t at = first + r * Width;
        const Floats c =
            *reinterpret_cast<const Floats*>(strips[RoundedRows::code_norms].values + at);
        const Floats e =
            *reinterpret_cast<const Floats*>(strips[RoundedRows::error_norms].values + at);
        FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
          const Ints product = *reinterpret_cast<const Ints*>(products[p].values + at);
          *reinterpret_cast<Floats*>(known[p].values + at) = sums[p][r];
          *reinterpret_cast<Floats*>(highs[p].values + at) =
              sums[p][r] + weights[p].by_code_norm * c + weights[p].by_error_norm * e +
              weights[p].t * __builtin_convertvector(product, Floats);
        }
      }
    }
    FACE_UNROLL for (size_t p = 0; p < Probes; ++p) {
      const uint64_t rows = rows_reaching<Width>(highs[p].values, floor_of(first_probe + p));
      if (rows != 0) refine(tile, first_probe + p, rows, known[p], highs[p]);
    }
  }

  float floor_of(size_t probe) const {
    return floors_[probe] - (weights_[probe].base + weights_[probe].slack);
  }

  // Takes the probe's rounding out of the bounds of those rows, and offers any that still pass.
  [[gnu::noinline]] void refine(size_t tile, size_t probe, uint64_t rows, const Strip& known,
                                const Strip& highs) const {
    const Weights& weights = weights_[probe];
    const Strip& error_norms = strips_of(tile)[RoundedRows::error_norms];
    for (; rows != 0; rows &= rows - 1) {
      const size_t r = std::countr_zero(rows);
      const auto row = static_cast<uint32_t>(tile * tile_rows + r);
      if (row >= rows_.rows_) return;
      if (highs.values[r] < floor_of(probe)) continue;  // it has risen
      const float estimate =
          weights.base + known.values[r] + bytes_.product(slabs_of(tile), probe, r);
      const float margin = weights.by_error_norm * error_norms.values[r] + weights.slack;
      if (!std::isfinite(estimate + margin)) {
        offer_({static_cast<uint32_t>(probe), row, -INFINITY, INFINITY});
      } else if (estimate + margin >= floors_[probe]) {
        offer_({static_cast<uint32_t>(probe), row, estimate - margin, estimate + margin});
      }
    }
  }

  const RoundedRows& rows_;
  std::span<const float* const> probes_;
  std::span<const float> floors_;
  const RoundedRows::Offer& offer_;
  ByteProbes bytes_;
  std::vector<Weights> weights_;
};

void RoundedRows::screen(std::span<const float* const> probes, std::span<const float> floors,
                         const Offer& offer, InstructionSet set) const {
  Screen screen(*this, probes, floors, offer, set);
  Dispatched<Screen>::run(set, &screen);
}

}  // namespace face::kernels
