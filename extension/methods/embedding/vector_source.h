// Where an embedding model gets a face's vector: from the database, or from a network that it
// holds.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "methods/model.h"
#include "vision/network.h"

namespace face::methods {

class VectorSource {
 public:
  // Vectors that were computed elsewhere.
  explicit VectorSource(size_t dimensions);
  // The caller has decided that the network may run.
  VectorSource(ByteView onnx, vision::InputConvention convention);

  size_t dimensions() const { return dimensions_; }
  bool runs_network() const { return recogniser_.has_value(); }
  bool can_read(const vision::Face& face) const;

  // Throws Error for a vector that is zero, not finite, or of another length.
  std::vector<float> unit_vector(const vision::Face& face) const;

  //   array   the ONNX file; empty for stored vectors
  //   uint32  the network's input convention, or the stored vectors' dimensions
  void write(ByteWriter& writer) const;
  static VectorSource read(ByteReader& reader, const Permissions& permissions);

 private:
  struct Recent;

  std::vector<float> run_network(const vision::Face& face) const;

  Bytes onnx_;
  vision::InputConvention convention_ = vision::InputConvention::sface;
  std::optional<vision::Recogniser> recogniser_;
  std::shared_ptr<Recent> recent_;
  size_t dimensions_;
};

}  // namespace face::methods
