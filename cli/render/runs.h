// The short table of results that `evaluate` and `demo` print.
#pragma once

#include <string>
#include <vector>

#include "cli/render/table.h"
#include "store/db/session.h"

namespace face::cli {

// The report's EER and rank-1 rate, for each probe pose and for all together.
void print_runs(store::Session& session, const std::vector<std::string>& runs, Format format);

}  // namespace face::cli
