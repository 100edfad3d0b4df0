// What a face's pixels say about whether it can be told from other people's.
#pragma once

#include <array>
#include <limits>
#include <string_view>
#include <vector>

#include "vision/chip.h"
#include "vision/image.h"

namespace face::vision {

struct QualityLimit {
  std::string_view measure;
  std::string_view flaw;  // completes "the photo ..."
  float least = 0;
  float most = std::numeric_limits<float>::infinity();

  bool allows(float value) const { return value >= least && value <= most; }
};

// Each lies between ordinary photos and those in which strangers start to match, on every second
// subject of the London set. A cause comes before what it also spoils.
inline constexpr auto quality_limits = std::to_array<QualityLimit>({
    {"eye_distance", "shows the face too small", 16},
    {"inside", "cuts off part of the face", 0.85F},
    {"contrast", "is too dark or too faint", 6},
    {"exposure", "is overexposed or underexposed", 0.6F},
    {"signal_to_noise", "is noisy", 5},
    {"pattern", "is pixelated, striped or heavily compressed", 0, 2.5F},
    {"sharpness", "is blurred", 0.3F},
    {"shading", "has one side of the face in deep shadow", 0.3F},
    {"eyes", "hides the eyes", 0.11F},
    {"mouth", "hides the mouth", 0.35F},
});

class Quality {
 public:
  // How bright and how busy each part of the face is, as logarithms; and how much is cut off.
  static constexpr size_t appearance_length = 157;

  // Of a face that meets a source's needs. It reads the chip's colour part only if `parts` has no
  // grey one, and is kept among the image's measurements.
  Quality(const Image& face, ChipParts parts);
  static uint64_t key(ChipParts parts);

  // In the order of quality_limits.
  float operator[](size_t measure) const { return numbers_[measure]; }
  const float* appearance() const { return &numbers_[quality_limits.size()]; }

 private:
  std::vector<float> numbers_;
};

}  // namespace face::vision
