// A pair model compiled to templates.
//
// A template is a row of segments. Each holds its terms' vectors and then (offset, 1) on the
// gallery side, or (1, offset) on the probe side, so that its inner product is the sum of those
// terms.
#pragma once

#include <optional>
#include <vector>

#include "methods/framework/calibration.h"
#include "methods/framework/encoder_table.h"
#include "methods/framework/pair_model.h"
#include "methods/framework/training.h"
#include "methods/verifier.h"

namespace face::methods {

class Scorer {
 public:
  explicit Scorer(const PairModel& model);

  // Readies the templates for single precision and for search, judging by some of these images.
  // The offsets' means move into one constant, since two large offsets would cancel, and the two
  // sides' scales are balanced.
  void condition(const View& gallery, const View& probe);
  void calibrate(const Calibration& calibration) { calibration_ = calibration; }

  // The same comparison, with gallery and probe exchanged.
  Scorer reversed() const;

  Index length() const;
  bool is_inner_product() const { return segments_.size() == 1 && !segments_.front().curve; }

  // One column for each column of `features`. Throws Error if a number is not finite.
  Eigen::MatrixXf templates(Eigen::MatrixXf features, Side side) const;
  double score(const float* gallery, const float* probe) const;

  std::vector<Encoder> encoders() const;

  //   uint8 rule, double slope, double intercept
  //   count   segments, each: for both sides, encoder vector, encoder offset, double mean offset;
  //           double constant, uint8 curved, three doubles if so, uint8 starts an expert
  void write(ByteWriter& writer, EncoderWriter& encoders) const;
  static Scorer read(ByteReader& reader, EncoderReader& encoders);

 private:
  struct Part {
    Encoder vector;
    Encoder offset;
    double mean_offset = 0;
  };

  struct Segment {
    Part gallery;
    Part probe;
    double constant = 0;
    std::optional<std::array<double, 3>> curve;
    bool starts_expert = false;

    Index length() const { return gallery.vector.length() + 2; }
  };

  Scorer() = default;
  void add_expert(const Expert& expert);
  void add_segment(const Term& term);

  std::vector<Segment> segments_;
  Rule rule_ = Rule::product;
  Calibration calibration_;
};

}  // namespace face::methods
