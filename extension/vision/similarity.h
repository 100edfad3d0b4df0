// Shifts, turns and scalings of the plane, whose points are written x + iy.
#pragma once

#include <complex>
#include <span>

#include "vision/image.h"

namespace face::vision {

using Complex = std::complex<double>;

inline Complex to_complex(Point point) { return {point.x, point.y}; }
inline Point to_point(Complex point) { return {point.real(), point.imag()}; }

inline Complex centroid(std::span<const Complex> points) {
  Complex sum;
  for (const Complex point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

struct Similarity {
  Complex factor = 1;  // its length scales, and its angle turns clockwise on the screen
  Complex shift;

  Complex operator()(Complex point) const { return factor * point + shift; }
};

// The least-squares map of `from` onto as many points `to`. Not finite if `from` all coincide.
inline Similarity fit_similarity(std::span<const Complex> from, std::span<const Complex> to) {
  const Complex from_centre = centroid(from);
  const Complex to_centre = centroid(to);
  Complex covariance;
  double variance = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    covariance += std::conj(from[i] - from_centre) * (to[i] - to_centre);
    variance += std::norm(from[i] - from_centre);
  }
  const Complex factor = covariance / variance;
  return {factor, to_centre - factor * from_centre};
}

}  // namespace face::vision
