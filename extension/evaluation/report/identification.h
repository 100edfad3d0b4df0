// Identification rates, for runs in which every probe met its whole gallery.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/db/database.h"

namespace face::report {

// Over the probes of all folds.
struct IdentificationRates {
  size_t mated = 0;  // probes whose subject is in the gallery
  size_t non_mated = 0;
  // cmc[r - 1] is the share of mated probes ranked r or better. One without a score never is.
  std::vector<double> cmc;
  // Mated probes not at rank 1 above the threshold that this share of non-mated ones reach.
  std::optional<double> fnir_at_one_in_10;
  std::optional<double> fnir_at_one_in_100;
  std::map<double, std::optional<double>> fnirs;  // the same, by FPIR
};

// By pose, and for all_poses. Empty for listed pairs, and where probes cannot be told apart.
using IdentificationByPose = std::map<std::optional<std::string>, IdentificationRates>;
IdentificationByPose identification_rates(store::Database& database, const std::string& run,
                                          const std::string& split,
                                          const std::vector<double>& fpirs);

}  // namespace face::report
