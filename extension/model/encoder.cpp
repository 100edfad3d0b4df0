#include "model/encoder.h"

#include <stdexcept>

#include "model/step.h"
#include "support/error.h"

namespace face::methods {
namespace {

template <typename Values>
std::vector<float> by_columns(const Values& values) {
  std::vector<float> numbers(values.size());
  Eigen::Map<Eigen::MatrixXf>(numbers.data(), values.rows(), values.cols()) =
      values.template cast<float>();
  return numbers;
}

Encoder checked(Step step) {
  if (!is_consistent(step)) throw std::logic_error("an encoder's sizes do not fit together");
  if (!all_finite(step.numbers)) {
    throw Error("the training images are too few or too alike for these options");
  }
  return Encoder(std::make_shared<const Step>(std::move(step)));
}

}  // namespace

Encoder Encoder::input(Index length) { return checked({Operation::input, length}); }

Encoder Encoder::concatenate(const std::vector<Encoder>& parts) {
  if (parts.size() == 1) return parts.front();
  Index length = 0;
  for (const Encoder& part : parts) length += part.length();
  return checked({Operation::concatenate, length, parts});
}

Encoder Encoder::sum(const std::vector<Encoder>& parts) {
  if (parts.size() == 1) return parts.front();
  return checked({Operation::sum, parts.at(0).length(), parts});
}

Index Encoder::length() const { return step_->length; }

Encoder Encoder::plus(const Vector& vector) const {
  return checked({Operation::plus, length(), {*this}, by_columns(vector)});
}

Encoder Encoder::times(double factor) const { return times(Vector::Constant(length(), factor)); }

Encoder Encoder::times(const Vector& factors) const {
  return checked({Operation::times, length(), {*this}, by_columns(factors)});
}

Encoder Encoder::multiply(const MatrixView& matrix) const {
  return checked({Operation::multiply, matrix.rows(), {*this}, by_columns(matrix.transpose())});
}

Encoder Encoder::project(const MatrixView& basis) const {
  return checked({Operation::multiply, basis.cols(), {*this}, by_columns(basis)});
}

Encoder Encoder::select(std::span<const int> indices) const {
  return checked(
      {Operation::select, std::ssize(indices), {*this}, {}, {indices.begin(), indices.end()}});
}

Encoder Encoder::unit_length() const {
  return checked({Operation::unit_length, length(), {*this}});
}

Encoder Encoder::dot(const Encoder& other) const {
  return checked({Operation::dot, 1, {*this, other}});
}

Encoder Encoder::mean_of_largest(int count) const {
  return checked({Operation::mean_of_largest, 1, {*this}, {}, {count - 1}});
}

Encoder Encoder::at_least(double floor) const {
  return checked(
      {Operation::at_least, length(), {*this}, by_columns(Vector::Constant(length(), floor))});
}

Encoder Encoder::resample(std::span<const int> indices, std::span<const float> weights,
                          int taps) const {
  return checked({.operation = Operation::resample,
                  .length = std::ssize(indices) / taps,
                  .inputs = {*this},
                  .numbers = {weights.begin(), weights.end()},
                  .indices = {indices.begin(), indices.end()}});
}

Encoder Encoder::radial_basis(const MatrixView& centres, double gamma) const {
  std::vector<float> numbers = by_columns(centres);
  numbers.push_back(static_cast<float>(gamma));
  return checked({Operation::radial_basis, centres.cols(), {*this}, std::move(numbers)});
}

Encoder Encoder::then(const Encoder& chain) const {
  return checked({Operation::then, chain.length(), {*this, chain}});
}

Matrix Encoder::apply(const MatrixView& features) const {
  return EncoderRun(features.cast<float>()).output(*this).cast<double>();
}

}  // namespace face::methods
