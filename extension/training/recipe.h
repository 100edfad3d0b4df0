// A method that learns from registered crops, reduced to its own mathematics.
//
// The trainer does the rest: it groups the images into views, registers them, chooses the pairs
// of views, tunes and calibrates by cross-validation, and writes and reads the model. A new method
// is one file with a function that returns its Recipe, and one line in methods/registry.cpp.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "model/crop_source.h"
#include "model/pair_model.h"
#include "training/cohort.h"
#include "training/settings.h"
#include "training/trainer.h"
#include "training/training_set.h"
#include "vision/registration.h"

namespace face::methods {

inline constexpr vision::CropLayout lucey_chen_crop{
    .width = 64, .height = 74, .eye_distance = 0.47, .eye_height = 0.32, .turn = 0.28};
inline constexpr vision::CropLayout kim_kittler_crop{
    .width = 46, .height = 56, .eye_distance = 0.47, .eye_height = 0.32, .turn = 0.28};

struct Recipe {
  std::string_view name;
  Cropping cropping{lucey_chen_crop};

  // In the order of tuning. Every recipe also has these, which it may declare again to change:
  //   rank      128     the most dimensions to keep in a projection; the method must apply it
  //   points    3       landmarks that registration fits: 2 (the eyes), 3 or 5
  //   contrast  false   tuned
  //   mirror    false
  //   shift     false   not for a method that pools views
  //   cohort    as `calibrate`; see cohort.h
  std::vector<Setting> settings;

  // Learns one pair of views, which share some genuine pairs: those of at least min_subjects
  // subjects in all, and of two in a fold of cross-validation. The two indexes may be equal.
  // Runs on several threads at once. Throws Error if the images cannot support a model.
  PairModel (*fit)(const TrainingSet& training, ViewPair pair) = nullptr;

  // Optional: takes the place of fit() for a view and itself, if the option `same_view_difference`
  // is on and the gallery is not shifted.
  PairModel (*fit_same_view)(const TrainingSet& training, ViewPair pair) = nullptr;

  Baselines baselines;

  // Whether fit() for (b, a) is fit() for (a, b) with the sides exchanged, so that one suffices.
  bool (*symmetric)(const Settings& settings) = [](const Settings&) { return true; };

  // True if fit() learns from all views at once (in TrainingSet::shared) and not from the pair's
  // own genuine pairs, of which there may then be none.
  bool pools_views = false;

  // Whether tuning aims at each probe's ranking of a gallery, and not at one threshold for all.
  bool identifies = false;
};

Method make_method(Recipe recipe);

}  // namespace face::methods
