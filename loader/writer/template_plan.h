// Checks a protocol's templates against the stored images, and stores them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "loader/writer/catalogue.h"
#include "store/records/protocols.h"

namespace face::loader {

struct TemplateRows {
  const TemplateSet* set;
  std::vector<std::vector<int64_t>> ids;  // of each template's images
  // Where no image has a subject, the people that the listed genuine pairs join, by image id.
  std::map<int64_t, std::string> new_subjects;

  size_t trials() const;
};

TemplateRows plan_templates(const std::string& protocol, const TemplateSet& set,
                            const Catalogue& catalogue, Faults& faults);

// Equal for equal rows in any order, and 0 for none. The trials are too many to hold twice.
uint64_t digest_of_templates(const std::vector<TemplateRows>& sets);
uint64_t digest_of_templates(store::Database& database, const std::string& protocol);

void write_templates(store::ProtocolWriter& writer, const TemplateRows& rows);

}  // namespace face::loader
