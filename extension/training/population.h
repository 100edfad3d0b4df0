// The training images, put in order and sorted into views.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/header.h"
#include "model/view_table.h"
#include "training/training_set.h"

namespace face::methods {

struct TrainingImage {
  const Image* image = nullptr;
  vision::Shape shape;  // empty for a vector without landmarks
  Label label;
};

struct Population {
  ViewTable views;
  std::vector<std::vector<TrainingImage>> images;  // of each view, by subject
  std::vector<vision::Shape> mean_shapes;          // of each view
  std::vector<std::string> subjects;               // by Label::subject
  int photos = 0;                                  // more than any Label::photo

  std::vector<TrainedImage> trained_images() const;
};

// Each named pose with min_subjects subjects is a view. Other images join a view close to their
// angles, or form unnamed ones, or are left out; no view may remain. The result refers to `images`,
// and does not depend on their order.
Population gather_population(std::span<const Image> images);

}  // namespace face::methods
