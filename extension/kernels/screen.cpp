// RoundedRows::screen(). The symbols are those of rounded_rows.h.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/dispatch.h"
#include "kernels/rounded_rows.h"

namespace face::kernels {

struct Screen {
  // A probe's share of the bound: estimate = base + t (q . stored codes - bias) + the exact
  // columns', and margin = by_code_norm |c| + by_error_norm |e| + slack.
  struct Rounded {
    float base;
    float t;
    int32_t bias;
    float exact[RoundedRows::most_exact_columns];
    float by_code_norm;
    float by_error_norm;
    float slack;
  };

  [[gnu::always_inline]] static void round_probe(const RoundedRows& rows, const float* probe,
                                                 int limit, int8_t* __restrict q,
                                                 Rounded& rounded) {
    const float* mean = rows.mean_.data();
    const float* step = rows.step_.data();
    const float* reach = rows.reach_.data();
    const size_t length = rows.length_;
    float base = 0;
    float magnitude = 0;  // at least the sum of |row[j] p[j]|, for any row
#pragma omp simd reduction(+ : base, magnitude)
    for (size_t j = 0; j < length; ++j) {
      base += mean[j] * probe[j];
      magnitude += (std::abs(mean[j]) + reach[j]) * std::abs(probe[j]);
    }
    // The bits of non-negative floats sort as they do, and integers' maximum vectorises.
    auto peak = std::bit_cast<int32_t>(1e-30F);
    for (size_t j = 0; j < length; ++j) {
      peak = std::max(peak, std::bit_cast<int32_t>(std::abs(step[j] * probe[j])));
    }
    const float t = std::bit_cast<float>(peak) / static_cast<float>(limit);

    constexpr float rounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
    const float inverse = 1 / t;
    float u_squares = 0;
    float d_squares = 0;
    int32_t q_sum = 0;
#pragma omp simd reduction(+ : u_squares, d_squares, q_sum)
    for (size_t j = 0; j < length; ++j) {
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
    rounded.base = base;
    rounded.t = t;
    rounded.bias = 128 * q_sum;
    rounded.by_code_norm = t * std::sqrt(d_squares) * (1 + epsilon);
    rounded.by_error_norm = t * std::sqrt(u_squares) * (1 + epsilon);
    rounded.slack = epsilon * magnitude + 1e-30F;
    for (size_t x = 0; x < rows.exact_.size(); ++x) rounded.exact[x] = probe[rows.exact_[x]];
  }

  using Strip = RoundedRows::Strip;

  // One tile's estimates. Each exact column is loaded once for all the probes.
  template <int Width, size_t Probes>
  [[gnu::always_inline]] static void estimate(const RoundedRows& rows, const Strip* strips,
                                              const Rounded* rounded, const int32_t* products,
                                              Strip* estimates) {
    using Floats = typename Lanes<Width>::Floats;
    constexpr size_t registers = Width == 16 ? 4 : 2;
    for (size_t p = 0; p < Probes; ++p, products += rows.tiles_ * tile_rows) {
      for (size_t r = 0; r < tile_rows; ++r) {
        const auto product = static_cast<float>(products[r] - rounded[p].bias);
        estimates[p].values[r] = rounded[p].base + rounded[p].t * product;
      }
    }
    if (rows.exact_.empty()) return;
    for (size_t first = 0; first < tile_rows; first += registers * Width) {
      Floats sums[Probes][registers] = {};
      for (size_t x = 0; x < rows.exact_.size(); ++x) {
        const float* column = strips[RoundedRows::first_exact + x].values + first;
        FACE_UNROLL for (size_t i = 0; i < Probes * registers; ++i) {
          sums[i / registers][i % registers] +=
              reinterpret_cast<const Floats*>(column)[i % registers] *
              rounded[i / registers].exact[x];
        }
      }
      FACE_UNROLL for (size_t i = 0; i < Probes * registers; ++i) {
        reinterpret_cast<Floats*>(estimates[i / registers].values + first)[i % registers] +=
            sums[i / registers][i % registers];
      }
    }
  }

  // Appends one tile's survivors for one probe. `first` is that of the tile's first row.
  [[gnu::always_inline]] static void select(const RoundedRows& rows, const Strip* strips,
                                            const Rounded& rounded, const float* estimates,
                                            float floor, ScoreBound first,
                                            std::vector<ScoreBound>& survivors) {
    const auto margin = [&](size_t r) {
      return rounded.by_code_norm * strips[RoundedRows::code_norms].values[r] +
             rounded.by_error_norm * strips[RoundedRows::error_norms].values[r] + rounded.slack;
    };
    uint32_t reaches[tile_rows];
    uint32_t any = 0;
    for (size_t r = 0; r < tile_rows; ++r) {
      reaches[r] = estimates[r] + margin(r) < floor ? 0 : UINT32_MAX;  // so a NaN survives
      any |= reaches[r];
    }
    for (uint32_t half = 0; any != 0 && half < tile_rows; half += 32) {
      uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
      for (uint32_t bit = 0; bit < 32; ++bit) bits |= (reaches[half + bit] >> 31) << bit;
      for (; bits != 0; bits &= bits - 1) {
        const uint32_t r = half + std::countr_zero(bits);
        if (first.row + r >= rows.rows_) return;
        const bool is_bounded = std::isfinite(estimates[r] + margin(r));
        survivors.push_back({first.probe, first.row + r,
                             is_bounded ? estimates[r] - margin(r) : -INFINITY,
                             is_bounded ? estimates[r] + margin(r) : INFINITY});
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
        round_probe(*rows, probes[first + p], probe_limit(set), q.data() + p * rows->quads_ * quad,
                    rounded[p]);
      }
      byte_products(rows->codes_.data(), rows->tiles_, rows->quads_, q.data(), count,
                    products.data(), set);
      for (size_t tile = 0; tile < rows->tiles_; ++tile) {
        const Strip* strips = &rows->strips_[tile * rows->strips_per_tile()];
        const int32_t* own = &products[tile * tile_rows];
        Strip estimates[probes_at_once];
        count == 1 ? estimate<Width, 1>(*rows, strips, rounded, own, estimates)
                   : estimate<Width, probes_at_once>(*rows, strips, rounded, own, estimates);
        for (size_t p = 0; p < count; ++p) {
          select(*rows, strips, rounded[p], estimates[p].values, floors[first + p],
                 {uint32_t(first + p), uint32_t(tile * tile_rows)}, *survivors);
        }
      }
    }
  }
};

void RoundedRows::screen(std::span<const float* const> probes, std::span<const float> floors,
                         std::vector<ScoreBound>& survivors, InstructionSet set) const {
  Dispatched<Screen>::run(set, this, probes, floors.data(), &survivors, set);
}

}  // namespace face::kernels
