#include "model/step.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/dot.h"

namespace face::methods {
namespace {

using Batch = Eigen::MatrixXf;

Eigen::Map<const Eigen::VectorXf> numbers_of(const Step& step) {
  return {step.numbers.data(), std::ssize(step.numbers)};
}

float dot(const float* a, const float* b, Index length) { return kernels::dot(a, b, length); }

Batch multiply(const Step& step, const Batch& x) {
  // A few columns at a time, which then stay in the cache for all rows.
  constexpr Index few = 16;
  Batch y(step.length, x.cols());
  for (Index first = 0; first < x.cols(); first += few) {
    kernels::dot_table({step.numbers.data(), size_t(step.length)},
                       {x.data() + first * x.rows(), size_t(std::min(few, x.cols() - first))},
                       x.rows(), y.data() + first * y.rows());
  }
  return y;
}

Batch select(const Step& step, const Batch& x) {
  Batch y(step.length, x.cols());
  for (Index column = 0; column < x.cols(); ++column) {
    std::ranges::transform(step.indices, y.col(column).data(),
                           [from = x.col(column).data()](int32_t index) { return from[index]; });
  }
  return y;
}

Batch resample(const Step& step, const Batch& x) {
  Batch y = Batch::Zero(step.length, x.cols());
  const Index taps = std::ssize(step.indices) / step.length;
  for (Index column = 0; column < x.cols(); ++column) {
    for (Index k = 0; k < std::ssize(step.indices); ++k) {
      y(k / taps, column) += step.numbers[k] * x(step.indices[k], column);
    }
  }
  return y;
}

Batch unit_length(Batch x) {
  for (auto column : x.colwise()) {
    const float length = std::sqrt(dot(column.data(), column.data(), column.size()));
    if (length > 0) column /= length;
  }
  return x;
}

Batch dot_columns(const Batch& x, const Batch& y) {
  Batch products(1, x.cols());
  for (Index column = 0; column < x.cols(); ++column) {
    products(column) = dot(x.col(column).data(), y.col(column).data(), x.rows());
  }
  return products;
}

Batch radial_basis(const Step& step, const Batch& x) {
  const Eigen::Map<const Batch> centres(step.numbers.data(), x.rows(), step.length);
  const float gamma = step.numbers.back();
  Batch y = multiply(step, x);
  const Batch lengths = dot_columns(x, x);
  for (Index centre = 0; centre < step.length; ++centre) {
    const float* own = centres.col(centre).data();
    const float own_length = dot(own, own, x.rows());
    for (Index column = 0; column < x.cols(); ++column) {
      y(centre, column) = std::exp(-gamma * (own_length + lengths(column) - 2 * y(centre, column)));
    }
  }
  return y;
}

Batch mean_of_largest(Index count, Batch x) {
  Batch means(1, x.cols());
  for (Index column = 0; column < x.cols(); ++column) {
    float* first = x.col(column).data();
    // Sorting is undefined with a NaN, which an overflow in a stranger's model could give.
    if (!x.col(column).hasNaN())
      std::partial_sort(first, first + count, first + x.rows(), std::greater());
    means(column) = std::accumulate(first, first + count, 0.0F) / static_cast<float>(count);
  }
  return means;
}

bool is_chain_from(Index length, const Step& step) {
  if (step.operation == Operation::input) return step.length == length;
  return step.inputs.size() == 1 && is_chain_from(length, *step.inputs.front().step());
}

}  // namespace

bool all_finite(std::span<const float> numbers) {
  // Zero times anything else is NaN. Unlike a test of each number, this sum is vectorised.
  return (Eigen::Map<const Eigen::ArrayXf>(numbers.data(), std::ssize(numbers)) * 0).sum() == 0;
}

bool is_consistent(const Step& step) {
  const Index inputs = std::ssize(step.inputs);
  const Index numbers = std::ssize(step.numbers);
  const Index indices = std::ssize(step.indices);
  Index total = 0;
  for (const Encoder& input : step.inputs) total += input.length();
  const Index first = inputs > 0 ? step.inputs.front().length() : 0;
  const bool alike = std::ranges::all_of(
      step.inputs, [&](const Encoder& input) { return input.length() == first; });
  const bool unary = inputs == 1 && std::ranges::all_of(step.indices, [&](int32_t index) {
                       return index >= 0 && index < first;
                     });

  switch (step.operation) {
    case Operation::input:
      return inputs == 0;
    case Operation::concatenate:
      return step.length == total;
    case Operation::sum:
      return inputs > 0 && alike && step.length == first;
    case Operation::plus:
    case Operation::times:
    case Operation::at_least:
      return unary && step.length == first && numbers == first;
    case Operation::multiply:
      return unary && numbers == step.length * first;
    case Operation::select:
      return unary && indices == step.length;
    case Operation::resample:
      return unary && step.length > 0 && indices % step.length == 0 && numbers == indices;
    case Operation::unit_length:
      return unary && step.length == first;
    case Operation::dot:
      return inputs == 2 && alike && step.length == 1;
    case Operation::radial_basis:
      return unary && numbers == step.length * first + 1;
    case Operation::then:
      return inputs == 2 && step.length == step.inputs.back().length() &&
             is_chain_from(first, *step.inputs.back().step());
    case Operation::mean_of_largest:
      return unary && indices == 1 && step.length == 1;
  }
  return false;
}

const Batch& EncoderRun::output(const Encoder& encoder) {
  const Step* step = encoder.step();
  if (step->operation == Operation::input) return features_;
  const auto known = outputs_.find(step);
  return known != outputs_.end() ? known->second
                                 : outputs_.emplace(step, compute(*step)).first->second;
}

Batch EncoderRun::compute(const Step& step) {
  const auto x = [&]() -> const Batch& { return output(step.inputs.front()); };
  switch (step.operation) {
    case Operation::input:
      break;
    case Operation::concatenate: {
      Batch y(step.length, size());
      Index row = 0;
      for (const Encoder& input : step.inputs) {
        y.middleRows(row, input.length()) = output(input);
        row += input.length();
      }
      return y;
    }
    case Operation::sum: {
      Batch y = Batch::Zero(step.length, size());
      for (const Encoder& input : step.inputs) y += output(input);
      return y;
    }
    case Operation::plus:
      return x().colwise() + numbers_of(step);
    case Operation::times:
      return numbers_of(step).asDiagonal() * x();
    case Operation::multiply:
      return multiply(step, x());
    case Operation::select:
      return select(step, x());
    case Operation::resample:
      return resample(step, x());
    case Operation::unit_length:
      return unit_length(x());
    case Operation::dot:
      return dot_columns(x(), output(step.inputs.back()));
    case Operation::radial_basis:
      return radial_basis(step, x());
    case Operation::then:
      return EncoderRun(x()).output(step.inputs.back());
    case Operation::mean_of_largest:
      return mean_of_largest(step.indices.front() + 1, x());
    case Operation::at_least:
      return x().cwiseMax(numbers_of(step).replicate(1, size()));
  }
  return features_;
}

}  // namespace face::methods
