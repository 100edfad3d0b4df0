// Samples of 16 bits, of which a camera may have used only the low 10, 12 or 14.
#include <algorithm>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {

Pixels from_16_bits(std::span<const uint16_t> samples, int width, int height, int channels) {
  constexpr uint32_t full = 0xFFFF;
  const auto is_alpha = [&](size_t i) { return channels == 4 && i % 4 == 3; };
  uint32_t white = 0xFF;
  for (size_t i = 0; i < samples.size(); ++i) {
    while (samples[i] > white && !is_alpha(i)) white = white << 2 | 3;
  }
  Pixels pixels = black_pixels(width, height, channels);
  for (size_t i = 0; i < samples.size(); ++i) {
    const uint32_t top = is_alpha(i) ? full : white;
    pixels.data[i] = (samples[i] * 255U + top / 2) / top;
  }
  return pixels;
}

}  // namespace face::vision
