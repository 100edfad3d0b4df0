#include "model/scorer.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/dot.h"
#include "model/step.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Bounds on a stranger's model. Below the second, no inner product overflows.
constexpr Index longest_template = Index{1} << 20;
constexpr float largest_number = 1e15F;

bool is_moderate(double number) { return std::abs(number) <= largest_number; }

Eigen::ArrayXd offsets_of(const Encoder& offset, EncoderRun& run) {
  if (!offset) return Eigen::ArrayXd::Zero(run.size());
  return run.output(offset).row(0).transpose().cast<double>();
}

// Powers of two that give each number of the gallery's vector about the size of the probe's, once
// that is divided by them. They change no score by a bit, and let search tell from the gallery
// alone which numbers matter most.
Vector balancing_factors(const Eigen::MatrixXf& gallery, const Eigen::MatrixXf& probe) {
  constexpr double most_doublings = 20;
  Vector factors(gallery.rows());
  for (Index i = 0; i < factors.size(); ++i) {
    const double doublings = std::log2(probe.row(i).norm() / gallery.row(i).norm()) / 2;
    factors[i] = std::abs(doublings) < most_doublings ? std::exp2(std::round(doublings)) : 1;
  }
  return factors;
}

double read_number(ByteReader& reader) {
  const auto number = reader.value<double>();
  reader.require(is_moderate(number), "it holds a number that is out of range");
  return number;
}

}  // namespace

Scorer::Scorer(const PairModel& model) : rule_(model.rule) {
  if (model.rule == Rule::total) {
    Expert all;
    for (const Expert& expert : model.experts) all.append_range(expert);
    add_expert(all);
  } else {
    for (const Expert& expert : model.experts) add_expert(expert);
  }
  measure();
}

Scorer Scorer::plain(Index length) {
  Scorer scorer;
  scorer.length_ = length;
  return scorer;
}

void Scorer::add_expert(const Expert& expert) {
  const size_t first = segments_.size();
  std::vector<Term> straight;
  for (const Term& term : expert) {
    if (term.curve) {
      add_segment(term);
    } else {
      straight.push_back(term);
    }
  }
  if (!straight.empty()) add_segment(sum_of(straight));
  segments_.at(first).starts_expert = true;
}

void Scorer::add_segment(const Term& term) {
  if (term.gallery.vector.length() != term.probe.vector.length()) {
    throw std::logic_error("a term's vectors differ in length");
  }
  Segment segment{{term.gallery.vector, term.gallery.offset},
                  {term.probe.vector, term.probe.offset},
                  term.constant,
                  term.curve,
                  term.is_confidence,
                  term.inner};
  if (!is_moderate(segment.constant) ||
      (segment.curve && !std::ranges::all_of(*segment.curve, is_moderate))) {
    throw Error("the training images are too few or too alike for these options");
  }
  segments_.push_back(std::move(segment));
}

void Scorer::condition(Eigen::MatrixXf gallery, Eigen::MatrixXf probe) {
  EncoderRun galleries(std::move(gallery));
  EncoderRun probes(std::move(probe));
  for (Segment& segment : segments_) {
    segment.gallery.mean_offset = offsets_of(segment.gallery.offset, galleries).mean();
    segment.probe.mean_offset = offsets_of(segment.probe.offset, probes).mean();
    const Vector factors = balancing_factors(galleries.output(segment.gallery.vector),
                                             probes.output(segment.probe.vector));
    segment.gallery.vector = segment.gallery.vector.times(factors);
    segment.probe.vector = segment.probe.vector.times(factors.cwiseInverse());
  }
}

Scorer Scorer::reversed() const {
  Scorer scorer = *this;
  for (Segment& segment : scorer.segments_) std::swap(segment.gallery, segment.probe);
  return scorer;
}

void Scorer::measure() {
  for (const Segment& segment : segments_) length_ += segment.length();
  is_inner_product_ = segments_.size() == 1 && !segments_.front().curve;
}

Eigen::MatrixXf Scorer::templates(Eigen::MatrixXf features, Side side) const {
  EncoderRun run(std::move(features));
  return templates(run, side);
}

Eigen::MatrixXf Scorer::templates(EncoderRun& run, Side side) const {
  if (is_plain()) return run.features();
  // A single inner product carries its calibration in the gallery's template.
  const Calibration line = is_inner_product() ? calibration_ : Calibration{};
  Eigen::MatrixXf templates(length(), run.size());
  Index row = 0;
  for (const Segment& segment : segments_) {
    const Part& part = side == Side::gallery ? segment.gallery : segment.probe;
    auto vectors = templates.middleRows(row, part.vector.length());
    vectors = run.output(part.vector);
    Eigen::ArrayXd offsets = line.slope * (offsets_of(part.offset, run) - part.mean_offset);
    if (side == Side::gallery) {
      vectors *= static_cast<float>(line.slope);
      offsets += line(segment.constant + segment.gallery.mean_offset + segment.probe.mean_offset);
    }
    row += segment.length();
    templates.row(side == Side::gallery ? row - 2 : row - 1) = offsets.transpose().cast<float>();
    templates.row(side == Side::gallery ? row - 1 : row - 2).setOnes();
  }
  if (!(templates.array().abs() <= largest_number).all()) {
    throw Error("the model is degenerate: it gives this face a template that is out of range");
  }
  return templates;
}

double Scorer::combined(const float* gallery, const float* probe) const {
  std::vector<double> experts;
  for (const Segment& segment : segments_) {
    double sum = segment.inner ? segment.inner->score(gallery, probe)
                               : kernels::dot(gallery, probe, segment.length());
    if (const auto& curve = segment.curve)
      sum = (*curve)[0] + sum * ((*curve)[1] + sum * (*curve)[2]);
    if (segment.is_confidence) sum = within_unit_range(sum);
    if (segment.starts_expert) experts.push_back(0);
    experts.back() += sum;
    gallery += segment.length();
    probe += segment.length();
  }
  return calibration_(combine(rule_, experts));
}

std::vector<Encoder> Scorer::encoders() const {
  std::vector<Encoder> all;
  for (const Segment& segment : segments_) {
    for (const Part& part : {segment.gallery, segment.probe}) {
      all.insert(all.end(), {part.vector, part.offset});
    }
  }
  return all;
}

void Scorer::write(ByteWriter& writer, EncoderWriter& encoders) const {
  writer.value(rule_);
  writer.value(calibration_);
  writer.value<uint64_t>(segments_.size());
  for (const Segment& segment : segments_) {
    for (const Part& part : {segment.gallery, segment.probe}) {
      encoders.write(part.vector);
      encoders.write(part.offset);
      writer.value(part.mean_offset);
    }
    writer.value(segment.constant);
    writer.value<uint8_t>(segment.curve ? 1 : 0);
    if (segment.curve) writer.value(*segment.curve);
    writer.value<uint8_t>(segment.starts_expert ? 1 : 0);
  }
}

Scorer Scorer::read(ByteReader& reader, EncoderReader& encoders) {
  Scorer scorer;
  scorer.rule_ = reader.value<Rule>();
  reader.require(scorer.rule_ <= Rule::max, "it has an unknown rule");
  scorer.calibration_ = {read_number(reader), read_number(reader)};
  for (size_t left = reader.count(); left > 0; --left) {
    Segment& segment = scorer.segments_.emplace_back();
    for (Part* part : {&segment.gallery, &segment.probe}) {
      *part = {encoders.read(), encoders.read(), read_number(reader)};
      reader.require(part->vector && part->vector.length() == segment.gallery.vector.length() &&
                         (!part->offset || part->offset.length() == 1),
                     "its templates' sizes do not fit together");
    }
    segment.constant = read_number(reader);
    if (reader.value<uint8_t>() != 0) {
      segment.curve = {read_number(reader), read_number(reader), read_number(reader)};
    }
    segment.starts_expert = reader.value<uint8_t>() != 0;
  }
  scorer.measure();
  reader.require(!scorer.segments_.empty() && scorer.segments_.front().starts_expert &&
                     scorer.length() <= longest_template,
                 "its templates are empty or too long");
  return scorer;
}

}  // namespace face::methods
