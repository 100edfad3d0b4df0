// A photo file as detectors see it: views at any scale. A large JPEG is decoded at a fraction of
// its size, in half the time, and in full only if a view needs that detail.
#pragma once

#include <optional>

#include "support/bytes.h"
#include "vision/decode.h"
#include "vision/pyramid.h"

namespace face::vision {

class Photo {
 public:
  // Throws as decode() does. `file` must outlive the photo.
  explicit Photo(ByteView file);
  Photo(const Photo&) = delete;

  cv::Size size() const { return preview_views_.size() * preview_.step; }

  // As Pyramid::draw, in colour.
  void draw(const Similarity& to_photo, const cv::Mat& view);

  // A colour copy that is shrunken by no more than `largest_step`.
  const Preview& pixels(double largest_step);

 private:
  ByteView file_;
  Preview preview_;
  Pyramid preview_views_;
  Preview whole_;
  std::optional<Pyramid> whole_views_;
};

}  // namespace face::vision
