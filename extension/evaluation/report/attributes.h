// The attributes of a run's subjects and probe images.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/db/database.h"

namespace face::report {

struct AttributeValues {
  std::string name;
  bool of_images = false;
  bool is_numeric = true;
  std::map<std::string, std::string, std::less<>> values;    // by subject, or by image id
  std::map<std::string, std::string, std::less<>> subjects;  // of those images
};

// A name that subjects have is not looked for in images too.
std::vector<AttributeValues> read_attributes(store::Database& database, const std::string& run,
                                             const std::string& split);

}  // namespace face::report
