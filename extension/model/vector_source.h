// Unit vectors as a source of features, from the database or from a network that the model holds;
// and the payload of a model that has them:
//
//   array   the network's file; empty for stored vectors
//   uint32  the stored vectors' dimensions, or 0 and then their source's name and their dimensions;
//           or the network's input: 0 SFace's, 1 ArcFace's, or 2 and then an array of weights,
//           uint32 dimensions and an InputConvention (recogniser.h)
//   uint8   0 for plain cosine, and then nothing more
//   views   (view_table.h)
//   scorers (verifier.h), with one for poses that no pair serves
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/header.h"
#include "model/verifier.h"
#include "vision/networks/recogniser.h"

namespace face::methods {

class VectorSource final : public Source {
 public:
  // Vectors that were computed elsewhere, and stored under that source.
  explicit VectorSource(size_t dimensions, std::string name = {});

  // The caller has decided that the network may run.
  explicit VectorSource(vision::Recogniser recogniser);

  size_t dimensions() const { return dimensions_; }
  bool runs_network() const { return recogniser_.has_value(); }

  // As the network gives it, or as it is stored.
  std::vector<float> vector(const Image& image) const {
    return recogniser_ ? recogniser_->embed(image) : vector_from(image, name_);
  }

  // Throws Error for a vector that is zero, not finite, or of another length.
  std::vector<float> unit_vector(const Image& image) const;

  Needs needs() const override;
  Eigen::MatrixXf features(FaceBatch& faces, ViewPair pair, Side side) const override;
  int variant(ViewPair /*pair*/, Side /*side*/) const override { return 0; }
  vision::Pixels crop(const Image& image, int view) const override;

  void write(ByteWriter& writer) const;
  static VectorSource read(ByteReader& reader, const Permissions& permissions);

 private:
  std::optional<vision::Recogniser> recogniser_;
  size_t dimensions_;
  std::string name_;
};

// What training adds to a source of vectors. Every scorer reads unit vectors, and serves both ways.
struct PoseScorers {
  ViewTable views;
  Scorer otherwise;
  std::vector<TrainedPair> pairs;
};

// Without `learnt`, plain cosine.
void write_vector_model(ByteWriter& writer, const VectorSource& source,
                        const std::optional<PoseScorers>& learnt);
Verifier::Parts read_vector_model(ByteReader& reader, const Permissions& permissions);

// Its one view takes any pose, and a template is the vector at unit length.
Verifier::Parts plain_cosine(VectorSource source);

}  // namespace face::methods
