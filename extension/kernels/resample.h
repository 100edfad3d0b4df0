// The two resamplings that every face goes through. They give what OpenCV's do, but for rounding,
// in a third of the time, and the same on every processor.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace face::kernels {

template <typename Level>
struct Raster {
  Level* levels;
  int width;
  int height;
  size_t stride;  // from one row to the next
};

// Each pixel of `to` is the mean of the square that it covers in `from`, whose side is `step`, at
// least 1. Every such square starts inside `from`.
void shrink(Raster<const uint8_t> from, Raster<uint8_t> to, int channels, double step);

// Blurs grey levels, scales them to 0 to 1 and interpolates them, to a 32nd of a pixel. Pixel (x,
// y) of `to` is taken at `to_from`, two rows of three, times (x, y, 1). The edges of `from` go on
// for ever.
void warp(Raster<const uint8_t> from, double sigma, const std::array<double, 6>& to_from,
          Raster<float> to);

}  // namespace face::kernels
