// Checks protocols against the images that there will be, and stores those that change.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "loader/writer/faults.h"
#include "loader/writer/template_plan.h"
#include "store/db/database.h"

namespace face::loader {

// The rows of one fold and split, sorted and without repeats.
struct ProtocolPart {
  std::vector<std::pair<std::string, ImageKey>> roles;
  std::vector<std::pair<ImageKey, ImageKey>> pairs;

  bool operator==(const ProtocolPart&) const = default;
};

struct ProtocolRows {
  std::string name;
  bool closed_set = false;
  std::map<std::pair<std::string, std::string>, ProtocolPart> parts;  // by fold and split
  std::vector<ImageKey> overlaps;  // the probes that its published world set holds
  std::vector<TemplateRows> templates;
};

// The protocols to write. Describes every protocol, and what it lacks, in `summary`.
std::vector<ProtocolRows> plan_protocols(store::Database& database, const Dataset& dataset,
                                         std::span<const ImageStep> steps, ImportSummary& summary,
                                         Faults& faults);

// Once the steps have been carried out.
void write_protocol(store::Database& database, const ProtocolRows& protocol,
                    std::span<const ImageStep> steps);

}  // namespace face::loader
