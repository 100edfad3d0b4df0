// How a trained method turns a crop into numbers: a chain of simple steps, built once by training.
//
// A method describes its templates with these, and so needs no code to run, store or validate them:
//
//   const Encoder whole = training.input().minus(pca.mean).project(pca.basis);
//
// Encoders are immutable and cheap to copy. One that several others are built on, such as a view's
// principal components, is stored once in a model and computed once for a template.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "algebra/matrix.h"

namespace face::methods {

struct Step;

class Encoder {
 public:
  // No encoder at all, as for a term without an offset.
  Encoder() = default;
  explicit Encoder(std::shared_ptr<const Step> step) : step_(std::move(step)) {}

  // The features of a crop, unchanged.
  static Encoder input(Index length);
  static Encoder concatenate(const std::vector<Encoder>& parts);
  static Encoder sum(const std::vector<Encoder>& parts);

  explicit operator bool() const { return step_ != nullptr; }
  Index length() const;
  const Step* step() const { return step_.get(); }
  std::weak_ptr<const Step> watch() const { return step_; }

  // In each comment, x is this encoder's output.
  Encoder plus(const Vector& vector) const;
  Encoder minus(const Vector& vector) const { return plus(-vector); }
  Encoder times(double factor) const;
  Encoder times(const Vector& factors) const;          // element by element
  Encoder multiply(const MatrixView& matrix) const;    // matrix x
  Encoder project(const MatrixView& basis) const;      // basis' x
  Encoder select(std::span<const int> indices) const;  // x[indices]
  Encoder unit_length() const;                         // x / |x|, or 0
  Encoder dot(const Encoder& other) const;             // x' y: one number
  Encoder mean_of_largest(int count) const;            // one number
  Encoder at_least(double floor) const;                // element by element
  Encoder squared_length() const { return dot(*this); }
  Encoder quadratic(const MatrixView& form) const { return multiply(form).dot(*this); }

  // A sparse matrix: output i is the sum of weights[k] x[indices[k]] over the i-th `taps` of k.
  Encoder resample(std::span<const int> indices, std::span<const float> weights, int taps) const;

  // exp(-gamma |x - centre|^2), for each column of `centres`. Centre both first, for precision.
  Encoder radial_basis(const MatrixView& centres, double gamma) const;

  // Feeds x to `chain`: single-input steps built on an input() of its own, and so stored once
  // however many encoders end in it.
  Encoder then(const Encoder& chain) const;

  // The output for each column of `features`, computed as a template's would be.
  Matrix apply(const MatrixView& features) const;

 private:
  std::shared_ptr<const Step> step_;
};

}  // namespace face::methods
