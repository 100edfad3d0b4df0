// Choosing the settings that the caller left out, by cross-validation.
#pragma once

#include <functional>
#include <memory>

#include "training/cross_validation.h"

namespace face::methods {

struct Candidate {
  Settings settings;
  std::shared_ptr<CrossValidation> validation;  // on the crops that those settings ask for
};

struct Tuning {
  const Recipe& recipe;
  const Options& given;
  const ViewTable& views;
  std::span<const PlannedPair> plan;
  std::function<Candidate(const Settings&)> with_new_crops;
};

// One setting at a time: up its candidates while that clearly helps, or else down.
Candidate tune(const Tuning& tuning, Candidate start, Job& job);

}  // namespace face::methods
