// Registration: warping a face by a similarity so that its landmarks land where its pose's do.
#pragma once

#include <span>
#include <vector>

#include "vision/image.h"
#include "vision/similarity.h"

namespace face::vision {

// The standard landmarks in order, each as x + iy: all five, or the first three.
using Shape = std::vector<Complex>;

// Empty unless both eyes and the nose tip are there.
Shape shape_of(const Landmarks& landmarks);

// The frontal distance between the eyes that a shape suggests, whatever its pose.
double face_size(const Shape& shape);

// The middle of the eyes and the nose tip.
Complex centre_of(const Shape& shape);

// The same face seen in a mirror, up to a translation.
Shape mirrored(Shape shape);

// Averages shapes of any position, size and roll. It has the mouth if any of them does.
Shape mean_shape(std::span<const Shape> shapes);

// For a pose that is only named. One face says little about its pitch, but the mean of many does.
Angles angles_of(const Shape& shape);

// Where a method wants the face in its crop. Lengths are fractions of the crop's width or height.
struct CropLayout {
  int width = 0;
  int height = 0;
  double eye_distance = 0;  // in a frontal view; other views get the same magnification
  double eye_height = 0;    // from the top
  double turn = 0;          // how far the eyes move sideways at a yaw of 90 degrees
};

// One pose's crop.
struct Frame {
  int width = 0;
  int height = 0;
  Shape anchors;   // where the landmarks land, in the crop's pixels
  int points = 3;  // how many of them registration fits: 2 (the eyes), 3 or 5
};

// Fits three points instead of two where the head is turned too far for the eyes to fix its size.
Frame make_frame(const CropLayout& layout, const Shape& mean, const Angles& angles, int points);

// Whether a frame from an untrusted source is safe to register into.
bool is_valid(const Frame& frame);

// Grey levels from 0 to 1, row by row.
struct Crop {
  int width = 0;
  int height = 0;
  std::vector<float> pixels;
  std::vector<int> outside;  // those that lie beyond the photo, and only repeat its edge
};

// `shape` is in the photo's pixels. A `mirror` crop shows the face as a mirror would.
Crop register_face(const Chip& chip, const Shape& shape, const Frame& frame, bool mirror = false);

Pixels to_pixels(const Crop& crop);

}  // namespace face::vision
