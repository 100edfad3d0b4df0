// Encoders in a model blob. Their steps are stored once each, inputs first:
//
//   count   steps, each: uint8 operation, uint32 length, array of uint32 (the inputs' positions),
//           array of float (numbers), array of int32 (indices)
//
// An encoder is then the uint32 position of its last step, or 0xffffffff for none.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/encoder.h"
#include "support/bytes.h"

namespace face::methods {

class EncoderWriter {
 public:
  // Writes the steps of `encoders`. They and `writer` must outlive this object.
  EncoderWriter(ByteWriter& writer, std::span<const Encoder> encoders);

  // One of those encoders.
  void write(const Encoder& encoder);

 private:
  void add(const Step* step);

  ByteWriter& writer_;
  std::vector<const Step*> steps_;
  std::unordered_map<const Step*, uint32_t> positions_;
};

class EncoderReader {
 public:
  // Reads the steps, and refuses any that are unsafe to run on `features` numbers.
  EncoderReader(ByteReader& reader, Index features);

  Encoder read();

 private:
  ByteReader& reader_;
  Index features_;
  std::vector<Encoder> encoders_;
  std::vector<Index> reads_;  // the length of the input that each encoder starts from
};

}  // namespace face::methods
