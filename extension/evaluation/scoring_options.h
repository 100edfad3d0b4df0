// The options of an evaluation that are not its method's: how it pools and normalises scores.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "support/options.h"

namespace face::evaluation {

enum class Pool { features, scores, max };
enum class Norm { none, z, t, s, as };

struct ScoringOptions {
  static constexpr std::array<std::string_view, 4> names = {"pool", "norm", "norm_size",
                                                            "norm_top"};

  // Takes its own options, and ignores others.
  explicit ScoringOptions(const Options& options);

  std::optional<Pool> pool;
  Norm norm = Norm::none;
  size_t norm_size = 2000;  // the most images in the cohort
  size_t norm_top = 200;    // how many of a side's best cohort scores adaptive S-norm takes
};

// What is left for the method.
Options without_scoring_options(const Options& options);

// With the defaults that were used filled in, for the record of a run.
Json resolved(const ScoringOptions& options);

}  // namespace face::evaluation
