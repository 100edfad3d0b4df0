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

// An ordinary change of light or shape. Too mild to be a flaw, it still makes two strangers who
// share it alike to a method that has never met it.
struct PhotoChange {
  std::string_view flaw;  // completes "the photo ..."
  double deviations = 3;  // how far a reference may go, in those of the training photos
  bool is_of_brightness = true;
  double stretch = 1;  // of the width
  // A grey level is multiplied by gain + across x + down y, with x and y from -1 to 1 over the
  // face.
  float gain = 1;
  float across = 0;
  float down = 0;
  float veil = 0;  // added then
};

// Stored in models: add to the end only.
inline constexpr auto photo_changes = std::to_array<PhotoChange>({
    {.flaw = "is darker or brighter than the photos that this model learnt from",
     .deviations = 2.5,
     .gain = 0.7F},
    {.flaw = "has more or less contrast than the photos that this model learnt from",
     .gain = 0.7F,
     .veil = 55},
    {.flaw = "is lit from above or below, unlike the photos that this model learnt from",
     .deviations = 4,
     .down = 0.25F},
    {.flaw = "is lit from one side, unlike the photos that this model learnt from",
     .deviations = 4,
     .is_of_brightness = false,
     .across = 0.25F},
    {.flaw = "is stretched, unlike the photos that this model learnt from",
     .is_of_brightness = false,
     .stretch = 1.25},
    {.flaw = "is squeezed, unlike the photos that this model learnt from",
     .is_of_brightness = false,
     .stretch = 0.8},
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

// Quality::appearance() of a face with a grey chip, after the change.
std::vector<float> appearance_after(const PhotoChange& change, const Image& face);

}  // namespace face::vision
