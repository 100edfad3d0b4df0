// The coarse-to-fine search that both detectors share: a quick scan of the shrunken photo proposes
// boxes, and a close look at each confirms it and places its landmarks.
#pragma once

#include <optional>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "vision/detect.h"
#include "vision/photo.h"

namespace face::vision {

struct Box {
  Complex centre;
  double width = 0;
  double height = 0;
};

// Measures the pose from the landmarks. Nothing if they cannot be a head's.
std::optional<Detection> make_detection(const Box& box, Landmarks landmarks, double confidence);

class SearchingDetector : public Detector {
 public:
  std::vector<Detection> detect(Photo& photo) const final { return search(photo, true); }
  std::vector<Detection> detect_prominent(Photo& photo) const final { return search(photo, false); }

 protected:
  static constexpr int size_step = 32;

  // The height in pixels from which propose() finds a face reliably.
  virtual double smallest_face() const = 0;

  // Likeliest first. The sides of `view` are multiples of size_step.
  virtual std::vector<Box> propose(const cv::Mat& view) const = 0;

  virtual std::optional<Detection> confirm(Photo& photo, const Box& box) const = 0;

 private:
  std::vector<Detection> search(Photo& photo, bool every_face) const;

  // Adds what is new in the photo when each `step` of its pixels become one, inside a `margin`.
  void scan(Photo& photo, double step, int margin, std::vector<Detection>& faces) const;
};

}  // namespace face::vision
