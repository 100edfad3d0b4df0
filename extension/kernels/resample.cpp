#include "kernels/resample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "kernels/dispatch.h"

namespace face::kernels {
namespace {

// Whole registers, of any instruction set, that hold `count` numbers.
size_t in_registers(size_t count) { return (count + 15) / 16 * 16; }

// sums[i] is the sum over k of weights[k] levels[k * stride + i]. It goes in pieces of one length,
// the last overlapping, so that no slow loop mops up.
template <size_t Piece = 32>
[[gnu::always_inline]] inline void weigh_bytes(std::span<const float> weights,
                                               const uint8_t* levels, size_t stride, size_t count,
                                               float* sums) {
  if constexpr (Piece > 1) {
    if (count < Piece) return weigh_bytes<1>(weights, levels, stride, count, sums);
  }
  for (size_t done = 0; done < count; done += Piece) {
    const size_t first = std::min(done, count - Piece);
    float piece[Piece] = {};
    for (size_t k = 0; k < weights.size() && weights[k] > 0; ++k) {
#pragma omp simd
      for (size_t i = 0; i < Piece; ++i)
        piece[i] += weights[k] * static_cast<float>(levels[k * stride + first + i]);
    }
    std::copy_n(piece, Piece, sums + first);
  }
}

// The same of floats, where `count` fills whole registers.
template <int Width>
[[gnu::always_inline]] inline void weigh(std::span<const float> weights, const float* levels,
                                         size_t stride, size_t count, float* sums) {
  using Floats = typename Lanes<Width>::Floats;
  for (size_t i = 0; i < count; i += Width) {
    Floats sum{};
    for (size_t k = 0; k < weights.size(); ++k)
      sum += weights[k] * *reinterpret_cast<const Floats*>(levels + k * stride + i);
    *reinterpret_cast<Floats*>(sums + i) = sum;
  }
}

// Along one axis, output i is weights(i) times the inputs from first[i] on.
struct Areas {
  Areas(int inputs, int outputs, double step) : taps(static_cast<size_t>(std::ceil(step)) + 1) {
    constexpr double sliver = 1e-3;  // of a pixel, which OpenCV leaves out
    for (int i = 0; i < outputs; ++i) {
      const double start = i * step;
      const double end = std::min<double>(start + step, inputs);
      first.push_back(static_cast<int>(start + sliver));
      for (size_t k = 0; k < taps; ++k) {
        const double input = first.back() + static_cast<double>(k);
        const double covered = std::min(input + 1, end) - std::max(input, start);
        shares.push_back(
            static_cast<float>(k == 0 || covered > sliver ? covered / (end - start) : 0));
      }
    }
  }

  std::span<const float> weights(int output) const { return {&shares[output * taps], taps}; }

  size_t taps;
  std::vector<int> first;
  std::vector<float> shares;
};

// A strip of output rows at a time. Turned on its side, it is averaged across with one row in each
// lane of a register.
struct Shrink {
  template <int Width>
  [[gnu::always_inline]] static void run(Raster<const uint8_t> from, Raster<uint8_t> to,
                                         size_t channels, const Areas* across, const Areas* down) {
    const size_t length = from.width * channels;
    std::vector<float> row(length);
    std::vector<float> strip((length + across->taps * channels) * Width);
    for (int top = 0; top < to.height; top += Width) {
      const int height = std::min(Width, to.height - top);
      for (int lane = 0; lane < height; ++lane) {
        weigh_bytes(down->weights(top + lane), from.levels + down->first[top + lane] * from.stride,
                    from.stride, length, row.data());
        FACE_UNROLL
        for (size_t x = 0; x < length; ++x) strip[x * Width + lane] = row[x];
      }
      for (int x = 0; x < to.width; ++x) {
        for (size_t channel = 0; channel < channels; ++channel) {
          float sums[Width];
          weigh<Width>(across->weights(x), &strip[(across->first[x] * channels + channel) * Width],
                       channels * Width, Width, sums);
          int levels[Width];
          for (int lane = 0; lane < Width; ++lane)
            levels[lane] = static_cast<int>(std::rint(sums[lane]));
          uint8_t* target = to.levels + top * to.stride + x * channels + channel;
          FACE_UNROLL
          for (int lane = 0; lane < height; ++lane) target[lane * to.stride] = levels[lane];
        }
      }
    }
  }
};

std::vector<float> gaussian(double sigma) {
  const int radius = static_cast<int>(std::lround(8 * sigma + 1)) / 2;
  std::vector<float> weights;
  for (int k = -radius; k <= radius; ++k)
    weights.push_back(static_cast<float>(std::exp(-k * k / (2 * sigma * sigma))));
  const float total = std::ranges::fold_left(weights, 0.0F, std::plus());
  for (float& weight : weights) weight /= total;
  return weights;
}

struct Warp {
  template <int Width>
  [[gnu::always_inline]] static void run(Raster<const uint8_t> from,
                                         const std::vector<float>* weights, const double* to_from,
                                         Raster<float> to) {
    // With a spare row and column, which interpolation at the far edges reads and ignores.
    const int stride = static_cast<int>(in_registers(from.width + 1));
    const std::vector<float> blurred = blur<Width>(from, *weights, stride);

    // In 1,024ths of a pixel. The bound keeps sums from overflowing, and takes a NaN too.
    const auto fixed = [](double at) {
      return static_cast<int>(std::lrint(std::fmin(std::fmax(1024 * at, -1e9), 1e9)));
    };
    std::vector<int> across(to.width);
    std::vector<int> down(to.width);
    for (int x = 0; x < to.width; ++x) {
      across[x] = fixed(to_from[0] * x);
      down[x] = fixed(to_from[3] * x);
    }
    using Pair = Lanes<2>::Floats;
    const auto* levels = blurred.data();
    std::vector<int> places(to.width);
    std::vector<float> rightward(to.width);
    std::vector<float> downward(to.width);
    for (int y = 0; y < to.height; ++y) {
      const int left = fixed(to_from[1] * y + to_from[2]) + 16;
      const int top = fixed(to_from[4] * y + to_from[5]) + 16;
#pragma omp simd
      for (int x = 0; x < to.width; ++x) {
        const int u = std::min(std::max((left + across[x]) >> 5, 0), 32 * (from.width - 1));
        const int v = std::min(std::max((top + down[x]) >> 5, 0), 32 * (from.height - 1));
        places[x] = (v >> 5) * stride + (u >> 5);
        rightward[x] = static_cast<float>(u & 31) / 32;
        downward[x] = static_cast<float>(v & 31) / 32;
      }
      for (int x = 0; x < to.width; ++x) {
        const Pair upper = *reinterpret_cast<const Pair*>(levels + places[x]);
        const Pair lower = *reinterpret_cast<const Pair*>(levels + places[x] + stride);
        // In OpenCV's order: stored `dense` models have learnt even the rounding of a blank
        // backdrop.
        const Pair sides = {1 - rightward[x], rightward[x]};
        const Pair above = upper * (sides * (1 - downward[x]));
        const Pair below = lower * (sides * downward[x]);
        to.levels[y * to.stride + x] = above[0] + above[1] + below[0] + below[1];
      }
    }
  }

  template <int Width>
  [[gnu::always_inline]] static std::vector<float> blur(Raster<const uint8_t> from,
                                                        std::span<const float> weights,
                                                        size_t stride) {
    const int radius = static_cast<int>(weights.size() / 2);
    const int height = from.height + 2 * radius;
    constexpr float to_unit[] = {1.0F / 255};
    std::vector<float> padded(stride + weights.size());
    std::vector<float> levels(stride * (height + 1));
    float* row = padded.data() + radius;
    for (int y = 0; y < height; ++y) {
      weigh_bytes(to_unit, from.levels + std::clamp(y - radius, 0, from.height - 1) * from.stride,
                  0, from.width, row);
      std::fill_n(padded.data(), radius, row[0]);
      std::fill_n(row + from.width, radius, row[from.width - 1]);
      weigh<Width>(weights, padded.data(), 1, stride, &levels[y * stride]);
    }
    weigh<Width>(weights, levels.data(), stride, stride * from.height, levels.data());
    return levels;
  }
};

}  // namespace

void warp(Raster<const uint8_t> from, double sigma, const std::array<double, 6>& to_from,
          Raster<float> to) {
  const std::vector<float> weights = gaussian(sigma);
  Dispatched<Warp>::run(best_instruction_set(), from, &weights, to_from.data(), to);
}

void shrink(Raster<const uint8_t> from, Raster<uint8_t> to, int channels, double step) {
  const Areas across(from.width, to.width, step);
  const Areas down(from.height, to.height, step);
  Dispatched<Shrink>::run(best_instruction_set(), from, to, size_t(channels), &across, &down);
}

}  // namespace face::kernels
