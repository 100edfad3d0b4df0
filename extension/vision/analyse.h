// Fills in what the caller did not say about a photo.
#pragma once

#include <optional>
#include <string>

#include "support/bytes.h"
#include "support/error.h"
#include "vision/chip.h"
#include "vision/detect.h"
#include "vision/image.h"

namespace face::vision {

// What to do where it is not clear which face is meant.
enum class IfUnclear { refuse, take_middle, take_none };

struct Given {
  Landmarks landmarks;
  std::optional<Angles> angles;
  std::optional<int> face;  // which of several faces: 1 is the largest, as face_detect lists them
  IfUnclear if_unclear = IfUnclear::refuse;
  ChipParts chip_parts;  // those that are wanted in the analysis
};

struct Analysis {
  int width = 0;
  int height = 0;
  Landmarks found;               // only points that were not given; empty if there is no face
  std::string source;            // of `found`: the detector's name, or "completed"
  std::optional<Angles> angles;  // as given, or estimated; absent if there is no face
  std::optional<std::array<double, 4>>
      box;                  // x, y, width and height, if the detector found the face
  bool is_unclear = false;  // no face was taken, since any of several might be meant
  std::shared_ptr<const Chip> chip;

  bool is_smaller_than(int size) const { return box && std::max((*box)[2], (*box)[3]) < size; }
};

// The caller must say which face is meant.
class SeveralFaces : public Error {
 public:
  using Error::Error;
};

// Throws SeveralFaces unless a photo with `count` faces has one of that number.
void require_face_number(int number, size_t count);

// Decodes the whole file, so that a damaged one is refused now and not when it is scored. The
// detector runs only if the given points do not suffice for registration. Thread-safe.
Analysis analyse(ByteView file, const Given& given, const Detector& detector);

// Every face in the photo, largest first. Those whose box is under `min_size` get no chip.
std::vector<Analysis> analyse_all(ByteView file, ChipParts parts, const Detector& detector,
                                  int min_size = 0);

}  // namespace face::vision
