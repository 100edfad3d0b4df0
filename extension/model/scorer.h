// A pair model compiled to templates.
//
// A template is a row of segments. Each holds its terms' vectors and then (offset, 1) on the
// gallery side, or (1, offset) on the probe side, so that its inner product is the sum of those
// terms.
#pragma once

#include <optional>
#include <vector>

#include "kernels/dot.h"
#include "model/encoder_table.h"
#include "model/pair_model.h"
#include "model/source.h"

namespace face::methods {

class EncoderRun;

// Takes raw scores to log-likelihood ratios.
struct Calibration {
  double slope = 1;  // positive, so the order of scores is kept
  double intercept = 0;

  double operator()(double score) const { return slope * score + intercept; }
};

class Scorer {
 public:
  explicit Scorer(const PairModel& model);

  // The inner product of the features themselves, which then are the templates.
  static Scorer plain(Index length);
  bool is_plain() const { return segments_.empty(); }

  // Readies the templates for single precision and for search, judging by a few images' features.
  // The offsets' means move into one constant, since two large offsets would cancel, and the two
  // sides' scales are balanced.
  void condition(Eigen::MatrixXf gallery, Eigen::MatrixXf probe);
  void calibrate(const Calibration& calibration) { calibration_ = calibration; }

  // The same comparison, with gallery and probe exchanged.
  Scorer reversed() const;

  Index length() const { return length_; }

  // Whether score() is exactly kernels::dot(), which lets search prune by error bounds.
  bool is_inner_product() const { return is_inner_product_; }

  // One column for each column of `features`. Throws Error if a number is not finite.
  Eigen::MatrixXf templates(Eigen::MatrixXf features, Side side) const;
  Eigen::MatrixXf templates(EncoderRun& run, Side side) const;
  double score(const float* gallery, const float* probe) const {
    return is_inner_product_ ? kernels::dot(gallery, probe, length_) : combined(gallery, probe);
  }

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
    bool is_confidence = false;
    std::shared_ptr<const Scorer> inner;
    bool starts_expert = false;

    Index length() const { return gallery.vector.length() + 2; }
  };

  Scorer() = default;
  void add_expert(const Expert& expert);
  void add_segment(const Term& term);
  void measure();
  double combined(const float* gallery, const float* probe) const;

  std::vector<Segment> segments_;
  Rule rule_ = Rule::total;
  Calibration calibration_;
  Index length_ = 0;
  bool is_inner_product_ = true;
};

}  // namespace face::methods
