// A trained model of any method: a source of features, a table of views and a table of pairs. Faces
// become templates, and two templates give a score. Immutable, and safe to use from several
// threads.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/scorer.h"
#include "model/source.h"
#include "model/view_table.h"

namespace face::methods {

struct TrainedPair {
  ViewPair views;
  Scorer scorer;
  Encoder probe_as_gallery;  // optional, as in PairModel
  Encoder gallery_as_probe;
};

// Compares gallery faces of one view with probe faces of another.
class Matcher : public TrainedPair {
 public:
  Matcher(const Source& source, TrainedPair pair) : TrainedPair(std::move(pair)), source_(source) {}

  // Floats in a template.
  size_t length() const { return scorer.length(); }
  bool is_inner_product() const { return scorer.is_inner_product(); }

  // A column for each face, which does not depend on the others. Always finite. Throws Error for a
  // vector of the wrong length.
  Eigen::MatrixXf encode(FaceBatch& faces, Side side) const;
  std::vector<float> encode(const Image& image, Side side) const;
  std::vector<float> encode_features(const std::vector<float>& features, Side side) const;

  double score(const float* gallery, const float* probe) const {
    return scorer.score(gallery, probe);
  }

 private:
  const Source& source_;
};

// A view is one of the poses that the verifier was trained on, numbered from 0.
class Verifier {
 public:
  struct Parts {
    std::shared_ptr<const Source> source;
    ViewTable views;
    std::vector<TrainedPair> pairs;
    bool symmetric = false;  // whether each pair also serves with its sides exchanged
    // Serves every pair that was not trained. With it, a last view that has neither name nor angles
    // takes every pose that the others do not.
    std::optional<Scorer> otherwise;
  };

  explicit Verifier(Parts parts);
  Verifier(const Verifier&) = delete;

  const Source& source() const { return *source_; }
  const Needs& needs() const { return needs_; }
  const std::vector<vision::Pose>& views() const { return poses_; }
  std::optional<int> view_of(const vision::Pose& pose) const;

  // Null if neither this pair of views nor one that stands in for it was trained.
  const Matcher* matcher(int gallery_view, int probe_view) const {
    return table_[gallery_view * poses_.size() + probe_view];
  }

  // The face as it would look from `to_view`. Throws Error unless the method generates views.
  vision::Pixels synthesise(const Image& image, int view, int to_view) const;

 private:
  std::shared_ptr<const Source> source_;
  Needs needs_;
  ViewTable views_;
  std::vector<vision::Pose> poses_;
  std::vector<Matcher> matchers_;
  std::vector<const Matcher*> table_;  // by gallery view, then by probe view
};

// In a payload: a count of pairs, each an int32 gallery view, an int32 probe view, and whatever
// read_rest() reads.
void read_pairs(ByteReader& reader, const ViewTable& views,
                const std::function<void(ViewPair)>& read_rest);

// In a payload: the steps (encoder_table.h), the scorer `otherwise` if there is one, and the pairs,
// each with its scorer. Without `otherwise`, each also has its two encoders that generate views.
void write_scorers(ByteWriter& writer, std::span<const TrainedPair> pairs, const Scorer* otherwise);
void read_scorers(ByteReader& reader, Index features, bool has_otherwise, Verifier::Parts& parts);

}  // namespace face::methods
