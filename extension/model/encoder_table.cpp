#include "model/encoder_table.h"

#include <algorithm>

#include "model/step.h"

namespace face::methods {
namespace {

constexpr uint32_t no_encoder = 0xffffffff;
constexpr size_t smallest_step = sizeof(uint8_t) + sizeof(uint32_t) + 3 * sizeof(uint64_t);

// Steps run recursively, and a few could double their output again and again. So a stranger's model
// may nest only so deep, and work only in proportion to its size.
constexpr int max_depth = 64;
constexpr Index free_work = Index{1} << 24;
constexpr Index work_per_stored_number = 16;

// Beyond one operation for each number that it stores.
Index work_of(const Step& step) {
  if (step.operation == Operation::input) return 0;
  if (step.operation == Operation::sum) return step.length * std::ssize(step.inputs);
  const bool reduces =
      step.operation == Operation::dot || step.operation == Operation::mean_of_largest;
  return reduces ? step.inputs.front().length() : step.length;
}

}  // namespace

EncoderWriter::EncoderWriter(ByteWriter& writer, std::span<const Encoder> encoders)
    : writer_(writer) {
  for (const Encoder& encoder : encoders) add(encoder.step());
  writer.value<uint64_t>(steps_.size());
  for (const Step* step : steps_) {
    std::vector<uint32_t> inputs(step->inputs.size());
    std::ranges::transform(step->inputs, inputs.begin(),
                           [&](const Encoder& input) { return positions_.at(input.step()); });
    writer.value(step->operation);
    writer.value<uint32_t>(step->length);
    writer.array(inputs);
    writer.array(step->numbers);
    writer.array(step->indices);
  }
}

void EncoderWriter::add(const Step* step) {
  if (step == nullptr || positions_.contains(step)) return;
  for (const Encoder& input : step->inputs) add(input.step());
  positions_[step] = steps_.size();
  steps_.push_back(step);
}

void EncoderWriter::write(const Encoder& encoder) {
  writer_.value(encoder ? positions_.at(encoder.step()) : no_encoder);
}

EncoderReader::EncoderReader(ByteReader& reader, Index features)
    : reader_(reader), features_(features) {
  std::vector<int> depths(reader.count(smallest_step));
  Index allowance = free_work;
  for (int& depth : depths) {
    Step step;
    step.operation = reader.value<Operation>();
    step.length = reader.value<uint32_t>();
    reader.require(step.length <= free_work, "a step is too long");
    const auto positions = reader.array<uint32_t>();
    for (const uint32_t position : positions) {
      reader.require(position < encoders_.size(), "a step reads a later one");
      reader.require(step.operation == Operation::then || reads_[position] == reads_[positions[0]],
                     "a step mixes crops of different sizes");
      step.inputs.push_back(encoders_[position]);
      depth = std::max(depth, depths[position] + 1);
    }
    step.numbers = reader.array<float>();
    step.indices = reader.array<int32_t>();

    reader.require(is_consistent(step), "a step's sizes do not fit together");
    reader.require(all_finite(step.numbers), "it holds a number that is not finite");
    allowance += work_per_stored_number * std::ssize(step.numbers) - work_of(step);
    reader.require(depth <= max_depth && allowance >= 0, "its steps are too many for its size");
    const Index own = step.operation == Operation::input ? step.length : features;
    reads_.push_back(positions.empty() ? own : reads_[positions[0]]);
    encoders_.emplace_back(std::make_shared<const Step>(std::move(step)));
  }
}

Encoder EncoderReader::read() {
  const auto position = reader_.value<uint32_t>();
  if (position == no_encoder) return {};
  reader_.require(position < encoders_.size(), "it refers to a missing step");
  reader_.require(reads_[position] == features_, "it reads a crop of another size");
  return encoders_[position];
}

}  // namespace face::methods
