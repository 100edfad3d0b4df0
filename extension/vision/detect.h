// Finds faces, their five landmarks and their pose.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

struct Detection {
  double x = 0;  // the box's top-left corner
  double y = 0;
  double width = 0;
  double height = 0;
  Landmarks landmarks;
  Angles angles;
  double confidence = 0;

  double area() const { return width * height; }
};

class Photo;

// Safe to use from several threads at once.
class Detector {
 public:
  virtual ~Detector() = default;

  // What its landmarks' `source` says: "yunet" or "cascade".
  virtual std::string_view name() const = 0;

  // Every face in the photo, largest first.
  virtual std::vector<Detection> detect(Photo& photo) const = 0;

  // The start of that list, sooner: faces much smaller than the largest may be left out.
  virtual std::vector<Detection> detect_prominent(Photo& photo) const = 0;

  // False if it sees only the eyes, and places the other landmarks where a generic head has them.
  virtual bool sees_nose() const = 0;
};

// The caller has decided that the network may run; see networks/published.h.
std::shared_ptr<const Detector> yunet_detector(ByteView onnx);

// For near-frontal photos. Loads its files on first use.
std::shared_ptr<const Detector> cascade_detector();

}  // namespace face::vision
