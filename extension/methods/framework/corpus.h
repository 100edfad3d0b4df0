// The crops that a method is trained on, or some subjects' share of them.
#pragma once

#include <span>
#include <vector>

#include "methods/framework/plan.h"
#include "methods/framework/population.h"
#include "methods/framework/recipe.h"

namespace face::methods {

// What happens to a crop after registration, in training and in use alike.
struct Preparation {
  bool contrast = false;
  bool shift = false;

  vision::Crop operator()(vision::Crop crop, Side side) const;
};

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

  // The same views, with only the images that keep() accepts.
  Corpus subset(const std::function<bool(const Label&)>& keep) const;

  const vision::Frame& frame(int view) const { return views_[view].frame; }

  // The images that one side of the plan's pair number `pair` learns from, and those that it is
  // tried on: no stand-ins, unless there is no other way to get genuine trials.
  const View& images(size_t pair, Side side) const;
  const View& scored_images(size_t pair, Side side) const;

  PairModel fit(size_t pair, const Settings& settings, Memo& memo, Job& job) const;

 private:
  const Recipe* recipe_;
  std::span<const PlannedPair> plan_;
  std::vector<View> views_;  // the population's, then shifted copies and stand-ins for some
  size_t photographed_views_;
  std::vector<ViewPair> routes_;  // for each planned pair, its place in views_
};

}  // namespace face::methods
