// The steps that encoders are made of, and how they are run.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/encoder.h"

namespace face::methods {

// Stored in models: add to the end only.
enum class Operation : uint8_t {
  input,
  concatenate,
  sum,
  plus,      // numbers: what is added
  times,     // numbers: the factors
  multiply,  // numbers: the matrix, row by row
  select,    // indices
  resample,  // indices, and numbers: their weights
  unit_length,
  dot,
  radial_basis,     // numbers: the centres, one after another, then gamma
  then,             // inputs: what is fed, and the chain that it is fed to
  mean_of_largest,  // indices: the place of the last that counts, in descending order
  at_least,         // numbers: the floors
};

struct Step {
  Operation operation = Operation::input;
  Index length = 0;  // of the output
  std::vector<Encoder> inputs;
  std::vector<float> numbers;
  std::vector<int32_t> indices;
};

bool all_finite(std::span<const float> numbers);

// Whether its sizes and indices fit its operation and inputs, so that it can be run safely.
bool is_consistent(const Step& step);

// Runs encoders on some crops, each shared step once. Every column is computed by the same
// operations in the same order, whatever the batch and the processor.
class EncoderRun {
 public:
  explicit EncoderRun(Eigen::MatrixXf features) : features_(std::move(features)) {}

  Index size() const { return features_.cols(); }
  const Eigen::MatrixXf& features() const { return features_; }

  // One column for each crop. The encoder must outlive this object.
  const Eigen::MatrixXf& output(const Encoder& encoder);

  // Takes an output that an earlier run on the same crops gave.
  void assume(const Encoder& encoder, const Eigen::MatrixXf& output) {
    outputs_.try_emplace(encoder.step(), output);
  }

 private:
  Eigen::MatrixXf compute(const Step& step);

  Eigen::MatrixXf features_;
  std::unordered_map<const Step*, Eigen::MatrixXf> outputs_;
};

}  // namespace face::methods
