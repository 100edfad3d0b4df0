// Trials among subjects that a model has not seen: choosing them, calibrating on them, and keeping
// them in the model for thresholds.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "training/calibration.h"
#include "training/training_set.h"

namespace face::methods {

// Bounds the score set in a model, and so the lowest false-match rate that it can resolve.
inline constexpr size_t most_held_out_scores = 200'000;

struct Comparison {
  Index gallery = 0;
  Index probe = 0;
};

// Every genuine pair of two different photos, and a seeded sample of about `most_impostors` others.
std::vector<Comparison> choose_comparisons(std::span<const Label> gallery,
                                           std::span<const Label> probe, size_t most_impostors);

// Whether there are impostor trials, and genuine ones of min_subjects subjects.
bool can_calibrate(std::span<const Trial> trials);

// A line for each pair of views. A pair without enough genuine trials, such as a pose in which
// everyone has one photo, gets the line that makes its impostors score like the other pairs'; or
// nothing, if there are too few of either.
std::vector<std::optional<Calibration>> calibrate_pairs(std::span<const std::vector<Trial>> pairs);

// Where a pose is hard, its line can be so flat that a photo does not even match itself. Each line
// under which `self_scores` of its pair would fail at a false-match rate of 1% is made steeper
// about a ratio of 1, if that mends it. A pair of two views has no such scores.
void let_photos_match_themselves(std::span<const std::vector<Trial>> pairs,
                                 std::span<const std::vector<double>> self_scores,
                                 std::span<std::optional<Calibration>> lines);

// A serialised score set of at most about most_held_out_scores trials, after each pair's line.
// Pairs without a line are left out.
Bytes held_out_score_set(std::span<const std::vector<Trial>> pairs,
                         std::span<const std::optional<Calibration>> lines,
                         std::span<const std::string> subjects);

}  // namespace face::methods
