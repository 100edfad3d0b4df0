// The runs that one request asks for: each of its protocols with each of its methods and sources.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/records/scores.h"

namespace face::evaluation {

struct RunRequest {
  // A protocol's name, a published set's, a GLOB pattern, or several of those between commas.
  std::string protocols;
  std::vector<std::string> methods;
  std::string options = "{}";
  std::optional<std::string> model;
  std::optional<std::string> run;
};

// Checks every protocol, method and option now, and not after the ones before it have run.
std::vector<store::Run> plan_runs(store::Database& database, const RunRequest& request);

// Published sets in their customary order, and others by name.
bool protocol_comes_before(const std::string& first, const std::string& second);

}  // namespace face::evaluation
