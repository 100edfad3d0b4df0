// A trained method, as the rest of the product sees it: faces become templates, and two templates
// give a score. Everything here is immutable and safe to use from several threads.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "vision/face.h"

namespace face::methods {

enum class Side { gallery, probe };

// Compares gallery faces of one view with probe faces of another.
class Matcher {
 public:
  virtual ~Matcher() = default;

  // Floats in a template. Offsets, where a method has them, are the last two numbers:
  // (offset, 1) on the gallery side and (1, offset) on the probe side.
  virtual size_t length() const = 0;

  // One face at a time, so that a template never depends on what it was batched with. Always
  // finite. Throws Error for a vector of the wrong length.
  virtual std::vector<float> encode(const vision::Face& face, Side side) const = 0;

  // Whether score() is exactly kernels::dot(), which lets search prune by error bounds.
  virtual bool is_inner_product() const = 0;
  virtual double score(const float* gallery, const float* probe) const = 0;
};

// A view is one of the poses that the verifier was trained on, numbered from 0.
class Verifier {
 public:
  virtual ~Verifier() = default;

  // One unnamed view, without angles, for a verifier that ignores pose.
  virtual const std::vector<vision::Pose>& views() const = 0;

  // Whether `face` holds what this verifier reads: a chip, or a vector.
  virtual bool can_read(const vision::Face& face) const = 0;
  virtual bool reads_colour() const = 0;
  virtual bool reads_stored_vectors() const = 0;

  // The view of the same name, unless their angles disagree; otherwise the nearest within
  // max_view_distance.
  virtual std::optional<int> view_of(const vision::Pose& pose) const = 0;

  // Null if neither this pair of views nor one within max_view_distance was trained. It lives as
  // long as the verifier.
  virtual const Matcher* matcher(int gallery_view, int probe_view) const = 0;

  // The registered face, as the method sees it. Throws Error if it reads no pixels.
  virtual vision::Pixels crop(const vision::Face& face, int view) const = 0;

  // The face as it would look from `to_view`. Throws Error unless the method generates views.
  virtual vision::Pixels synthesise(const vision::Face& face, int view, int to_view) const = 0;
};

inline constexpr double max_view_distance = 30;  // degrees

}  // namespace face::methods
