// Where a model gets the numbers that describe a face: a crop, a stored vector, a network, or the
// templates of other models.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "model/view_table.h"
#include "vision/chip.h"
#include "vision/image.h"
#include "vision/quality.h"

namespace face::methods {

using vision::Image;

class FaceBatch;

enum class Side { gallery, probe };

// What an image must hold for a source to read it.
struct Needs {
  bool photo = false;
  bool vector = false;
  vision::ChipParts parts;
  // Unless 0, the key of one that, with the quality, stands in for the chip.
  uint64_t measurement = 0;
  std::vector<std::string> sources;  // of the vectors, if it needs any
  bool sees_brightness = false;      // so that the exposure of a photo changes its scores

  bool has_vectors(const Image& image) const {
    return std::ranges::none_of(
        sources, [&](const std::string& source) { return vector_from(image, source).empty(); });
  }

  bool met_by(const Image& image) const {
    const bool has_pixels = image.chip || (measurement != 0 && is_measured(image, measurement) &&
                                           is_measured(image, vision::Quality::key(parts)));
    return (!photo || (has_pixels && vision::has_face(image.landmarks))) && has_vectors(image);
  }
};

// Immutable, and safe to use from several threads.
class Source {
 public:
  virtual ~Source() = default;

  virtual Needs needs() const = 0;

  // What the scorer of `pair` reads on one side: a column for each face. They all meet needs().
  virtual Eigen::MatrixXf features(FaceBatch& faces, ViewPair pair, Side side) const = 0;

  // Equal wherever the features are.
  virtual int variant(ViewPair pair, Side side) const = 0;

  // The registered face, as the source sees it. Throws Error if it reads no pixels.
  virtual vision::Pixels crop(const Image& image, int view) const = 0;
};

}  // namespace face::methods
