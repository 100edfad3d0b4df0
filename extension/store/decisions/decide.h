// Match, no match or undecided, at a stated false-match rate, and why.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/gallery/ranking.h"
#include "store/scoring/comparer.h"
#include "support/options.h"

namespace face::store {

struct Deciding {
  double rate = 0.01;
  std::optional<double> threshold;     // in place of the rate
  std::optional<int> face;             // of the probe: 1 is the largest
  std::optional<std::string> subject;  // whom the probe is claimed to show
  size_t k = 1;
};

// From the options fmr, threshold, face, subject and k. Throws Error for a bad one.
Deciding deciding_from(const Options& options);

enum class Outcome { match, no_match, undecided };

struct Decision {
  Outcome outcome = Outcome::undecided;
  std::optional<double> score;
  std::optional<double> threshold;
  std::string reason;  // empty for a match
};

std::string_view outcome_name(const Decision& decision);

Decision decide(Snapshot& snapshot, const Model& model, const Operand& reference,
                const Operand& probe, const Deciding& deciding);

struct Identification {
  std::optional<int> face;
  std::optional<std::array<double, 4>> box;  // if it was found in this call
  Decision decision;
  std::optional<int> rank;
  std::optional<Hit> candidate;
};

// For each probe, the best k candidates of each of its faces, and at least one row.
std::vector<std::vector<Identification>> identify(Snapshot& snapshot, const Model& model,
                                                  const std::string& gallery,
                                                  std::span<const Operand> probes,
                                                  const Deciding& deciding);

}  // namespace face::store
