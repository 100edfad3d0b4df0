// Registered crops as a source of features, and the payload of a model that has them:
//
//   uint8   contrast, uint8 shift, uint8 symmetric
//   views   (view_table.h), then for each: array of (double x, double y) anchors, int32 points and,
//           from version 2, an array of float mean features
//   scorers (verifier.h)
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/verifier.h"
#include "vision/registration.h"

namespace face::methods {

// What happens to a crop after registration, in training and in use alike.
struct Preparation {
  bool contrast = false;
  bool shift = false;

  vision::Crop operator()(vision::Crop crop, Side side) const;
};

// How a method cuts its crops, and which numbers it makes of one: as many for every crop.
struct Cropping {
  vision::CropLayout layout;
  std::vector<float> (*features)(const vision::Crop& crop) = [](const vision::Crop& crop) {
    return crop.pixels;
  };
  // Raise it whenever the numbers change. A model that was trained on others is then refused, where
  // it would otherwise give wrong scores.
  uint32_t version = 1;
  int cell = 1;  // the numbers describe squares of this side, row by row, as many for each
  bool sees_brightness = true;

  Index feature_count() const;
};

Needs crop_needs(const Cropping& cropping, const Preparation& preparation);

struct CropModel {
  Preparation preparation;
  bool symmetric = false;
  ViewTable views;
  std::vector<vision::Frame> frames;      // of each view
  std::vector<std::vector<float>> means;  // of each view's features
  std::vector<TrainedPair> pairs;

  void write(ByteWriter& writer) const;
};

Verifier::Parts read_crop_model(ByteReader& reader, const Cropping& cropping);

}  // namespace face::methods
