// RoundedRows::screen(). The symbols are those of rounded_rows.h.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/dispatch.h"
#include "kernels/rounded_rows.h"

namespace face::kernels {

struct Screen {
  // A probe's share of the bound: estimate = base + t (q . stored codes - bias) + offsets' terms,
  // and margin = by_code_norm |c| + by_error_norm |e| + slack.
  struct Rounded {
    float base;
    float t;
    int32_t bias;
    float offsets[RoundedRows::offset_columns];
    float by_code_norm;
    float by_error_norm;
    float slack;
  };

  [[gnu::always_inline]] static Rounded round_probe(const RoundedRows& rows, const float* probe,
                                                    int limit, int8_t* __restrict q) {
    const float* mean = rows.mean_.data();
    const float* step = rows.step_.data();
    const size_t coded = rows.coded_;
    float base = 0;
    float magnitude = 0;  // at least the sum of |row[j] p[j]|, for any row
#pragma omp simd reduction(+ : base, magnitude)
    for (size_t j = 0; j < rows.length_; ++j) {
      base += mean[j] * probe[j];
      magnitude += (std::abs(mean[j]) + 128 * step[j]) * std::abs(probe[j]);
    }
    // The bits of non-negative floats sort as they do, and integers' maximum vectorises.
    auto peak = std::bit_cast<int32_t>(1e-30F);
    for (size_t j = 0; j < coded; ++j) {
      peak = std::max(peak, std::bit_cast<int32_t>(std::abs(step[j] * probe[j])));
    }
    const float t = std::bit_cast<float>(peak) / static_cast<float>(limit);

    constexpr float rounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
    const float inverse = 1 / t;
    float u_squares = 0;
    float d_squares = 0;
    int32_t q_sum = 0;
#pragma omp simd reduction(+ : u_squares, d_squares, q_sum)
    for (size_t j = 0; j < coded; ++j) {
      const float u = step[j] * probe[j] * inverse;
      const float shifted = u + rounder;
      const float d = u - (shifted - rounder);
      q[j] = static_cast<int8_t>(std::bit_cast<int32_t>(shifted));
      q_sum += q[j];
      u_squares += u * u;
      d_squares += d * d;
    }

    // Covers float rounding, in dot() and here, several times over.
    const float epsilon = (static_cast<float>(rows.length_) / 2 + 128) * 0x1p-24F;
    Rounded rounded{.base = base,
                    .t = t,
                    .bias = 128 * q_sum,
                    .by_code_norm = t * std::sqrt(d_squares) * (1 + epsilon),
                    .by_error_norm = t * std::sqrt(u_squares) * (1 + epsilon),
                    .slack = epsilon * magnitude + 1e-30F};
    for (size_t j = coded; j < rows.length_; ++j) rounded.offsets[j - coded] = probe[j];
    return rounded;
  }

  [[gnu::always_inline]] static void select(const RoundedRows& rows, const Rounded& rounded,
                                            const int32_t* products, uint32_t probe, float floor,
                                            std::vector<ScoreBound>& survivors) {
    for (size_t tile = 0; tile < rows.tiles_; ++tile, products += tile_rows) {
      const RoundedRows::TileFloats& floats = rows.floats_[tile];
      float estimate[tile_rows];
      float margin[tile_rows];
      uint32_t hits[2] = {};  // a bit per row
      for (size_t half = 0; half < 2; ++half) {
        uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
        for (uint32_t bit = 0; bit < 32; ++bit) {
          const size_t r = 32 * half + bit;
          estimate[r] = rounded.base + rounded.t * static_cast<float>(products[r] - rounded.bias) +
                        rounded.offsets[0] * floats.offsets[0][r] +
                        rounded.offsets[1] * floats.offsets[1][r];
          margin[r] = rounded.by_code_norm * floats.code_norm[r] +
                      rounded.by_error_norm * floats.error_norm[r] + rounded.slack;
          bits |= (estimate[r] + margin[r] < floor ? 0U : 1U) << bit;  // so a NaN survives
        }
        hits[half] = bits;
      }
      for (auto left = std::bit_cast<uint64_t>(hits); left != 0; left &= left - 1) {
        const int r = std::countr_zero(left);
        const auto row = static_cast<uint32_t>(tile * tile_rows + r);
        if (row >= rows.rows_) break;
        const bool is_bounded = std::isfinite(estimate[r] + margin[r]);
        survivors.push_back({probe, row, is_bounded ? estimate[r] - margin[r] : -INFINITY,
                             is_bounded ? estimate[r] + margin[r] : INFINITY});
      }
    }
  }

  template <int Width>
  [[gnu::always_inline]] static void run(const RoundedRows* rows,
                                         std::span<const float* const> probes, const float* floors,
                                         std::vector<ScoreBound>* survivors, InstructionSet set) {
    const size_t padded_rows = rows->tiles_ * tile_rows;
    const size_t most = probes.size() < probes_at_once ? 1 : probes_at_once;
    std::vector<int8_t> q(most * rows->quads_ * quad);
    std::vector<int32_t> products(most * padded_rows);
    for (size_t first = 0, count = 0; first < probes.size(); first += count) {
      count = probes.size() - first < probes_at_once ? 1 : probes_at_once;
      Rounded rounded[probes_at_once];
      for (size_t p = 0; p < count; ++p) {
        rounded[p] = round_probe(*rows, probes[first + p], probe_limit(set),
                                 q.data() + p * rows->quads_ * quad);
      }
      byte_products(rows->codes_.data(), rows->tiles_, rows->quads_, q.data(), count,
                    products.data(), set);
      for (size_t p = 0; p < count; ++p) {
        select(*rows, rounded[p], products.data() + p * padded_rows,
               static_cast<uint32_t>(first + p), floors[first + p], *survivors);
      }
    }
  }
};

void RoundedRows::screen(std::span<const float* const> probes, std::span<const float> floors,
                         std::vector<ScoreBound>& survivors, InstructionSet set) const {
  Dispatched<Screen>::run(set, this, probes, floors.data(), &survivors, set);
}

}  // namespace face::kernels
