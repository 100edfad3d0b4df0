// The features that a method is trained on, or some subjects' share of them.
#pragma once

#include <span>
#include <vector>

#include "training/plan.h"
#include "training/population.h"
#include "training/recipe.h"

namespace face::methods {

// The settings that change the crops themselves.
struct CropSettings {
  int points = 0;
  bool contrast = false;
  bool mirror = false;
  bool shift = false;
  int seed = 0;

  static CropSettings of(const Settings& settings);
  Preparation preparation() const { return {contrast, shift}; }
  bool operator==(const CropSettings&) const = default;
};

class Corpus {
 public:
  Corpus(const Recipe& recipe, const Population& population, std::span<const PlannedPair> plan,
         const CropSettings& settings, Job& job);

  // Of the images' vectors. The recipe's fit() pools the views, and needs no genuine pairs.
  Corpus(const Recipe& recipe, const Population& population, std::span<const PlannedPair> plan);

  // The same views, with only the images that keep() accepts.
  Corpus subset(const std::function<bool(const Label&)>& keep) const;

  const View& view(int view) const { return views_[view]; }

  // The images that one side of the plan's pair number `pair` learns from, and those that it is
  // tried on: no stand-ins, unless there is no other way to get genuine trials.
  const View& images(size_t pair, Side side) const;
  const View& scored_images(size_t pair, Side side) const;

  // Every position in the plan.
  std::vector<size_t> all_pairs() const;

  // Whether these images have the genuine pairs that fit() needs.
  bool can_fit(size_t pair) const;
  PairModel fit(size_t pair, const Settings& settings, Memo& memo, Job& job) const;

  // Every planned pair, each with its own settings, ready to be stored.
  std::vector<TrainedPair> fit_all(std::span<const Settings> settings, Job& job) const;

 private:
  const Recipe* recipe_;  // which outlives this
  size_t fewest_paired_subjects_ = 0;
  bool sees_brightness_ = false;
  std::span<const PlannedPair> plan_;
  std::vector<View> views_;  // the population's, then variants of some: see Variant
  size_t photographed_views_;
  std::vector<ViewPair> routes_;  // for each planned pair, its place in views_
};

}  // namespace face::methods
