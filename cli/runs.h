// Storing a protocol's scores as a run, and summarising runs. For `evaluate` and `demo`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/table.h"
#include "store/database.h"

namespace face::cli {

struct Run {
  std::string name;
  std::string protocol;
  std::string method;
  std::string options = "{}";
  std::optional<std::string> model;
};

// Replaces an earlier evaluation of the same name, wholly or not at all.
void store_run(store::Database& database, const Run& run);

// EER and rank-1 for each probe pose and for all together, as means over the folds.
void print_runs(store::Database& database, const std::vector<Run>& runs, Format format);

}  // namespace face::cli
