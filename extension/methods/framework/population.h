// The training samples, put in order and sorted into views.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "methods/framework/training.h"
#include "methods/framework/view_table.h"
#include "methods/model.h"

namespace face::methods {

struct Member {
  const Sample* sample = nullptr;
  vision::Shape shape;  // empty for a vector without landmarks
  Label label;
};

struct Population {
  ViewTable views;
  std::vector<std::vector<Member>> members;  // of each view, by subject
  std::vector<vision::Shape> mean_shapes;    // of each view
  std::vector<std::string> subjects;         // by Label::subject
  int photos = 0;                            // more than any Label::photo

  std::vector<TrainedImage> trained_images() const;
};

using Usable = std::function<bool(const vision::Face&)>;

// Whether it has a chip, and the landmarks to register it by.
bool is_registrable(const vision::Face& face);

// Each named pose with min_subjects subjects is a view. Other images join a view close to their
// angles, or form unnamed ones, or are left out, as are those without a usable face. Throws Error
// if no view remains. The result refers to `samples`, and does not depend on their order.
Population gather_population(std::span<const Sample> samples,
                             const Usable& usable = is_registrable);

}  // namespace face::methods
