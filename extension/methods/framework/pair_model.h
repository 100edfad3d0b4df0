// What a method learns for one pair of views: how to make both templates, and how to score them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "methods/framework/encoder.h"

namespace face::methods {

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
};

// Minus the squared distance between two encoders' outputs.
Term negative_squared_distance(const Encoder& gallery, const Encoder& probe);

// The same term with its sides exchanged.
Term reversed(Term term);

// Terms without curves, as one.
Term sum_of(const std::vector<Term>& terms);

// The sum of its terms, such as the log-likelihood ratio of all patches of one size.
using Expert = std::vector<Term>;

// Kittler's rules for combining experts (Lucey & Chen, Section 6.2.4).
enum class Rule : uint8_t { product, sum, min, max };

// Of log-likelihood ratios. `product` adds them; `sum` gives the log-odds of their mean posterior.
double combine(Rule rule, std::span<const double> scores);

// Without curves, and with one expert or the product rule, a score is a single inner product.
struct PairModel {
  std::vector<Expert> experts;
  Rule rule = Rule::product;
  // Optional: the pixels of a crop from one side's view, as they would look from the other's.
  Encoder probe_as_gallery;
  Encoder gallery_as_probe;

  static PairModel of(Term term) { return {.experts = {{std::move(term)}}}; }
};

}  // namespace face::methods
