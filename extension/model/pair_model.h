// What a method learns for one pair of views: how to make both templates, and how to score them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/encoder.h"

namespace face::methods {

class Scorer;

// One side's share of a term. Subtract the mean before `vector`, or rounding swamps the score.
struct Half {
  Encoder vector;
  Encoder offset;  // one number; optional
};

// gallery.vector' probe.vector + gallery.offset + probe.offset + constant
struct Term {
  Half gallery;
  Half probe;
  double constant = 0;
  // Optional: that sum s counts as curve[0] + curve[1] s + curve[2] s^2.
  std::optional<std::array<double, 3>> curve;
  // With a curve: whether its value is a confidence, to be kept within_unit_range(); and the scorer
  // that gives s, if the two vectors are templates that no inner product compares.
  bool is_confidence = false;
  std::shared_ptr<const Scorer> inner;
};

// Minus the squared distance between two encoders' outputs.
Term negative_squared_distance(const Encoder& gallery, const Encoder& probe);

// The same term with its sides exchanged.
Term reversed(Term term);

// Terms without curves, as one.
Term sum_of(const std::vector<Term>& terms);

// The sum of its terms, such as the log-likelihood ratio of all patches of one size.
using Expert = std::vector<Term>;

// Kittler's rules for combining experts (Lucey & Chen, Section 6.2.4; Kim & Kittler, Eq. 6), named
// by what they do to the numbers. For log-likelihood ratios, the papers' product rule is `total`,
// and their sum rule is the log-odds of the `mean_posterior`. Stored in models: add to the end
// only.
enum class Rule : uint8_t { total, mean_posterior, min, max, product, median };

// Keeps a confidence between 0 and 1. Cutting it off there would tie the best candidates, so the
// ends bend instead.
double within_unit_range(double confidence);

// May reorder the scores.
double combine(Rule rule, std::span<double> scores);

// Without curves, and with one expert or the rule `total`, a score is a single inner product.
struct PairModel {
  std::vector<Expert> experts;
  Rule rule = Rule::total;
  // Optional: the pixels of a crop from one side's view, as they would look from the other's.
  Encoder probe_as_gallery;
  Encoder gallery_as_probe;

  static PairModel of(Term term) { return {.experts = {{std::move(term)}}}; }
};

}  // namespace face::methods
