// A table that gives images their roles in protocols, groups them into templates, or lists the
// pairs to compare.
#pragma once

#include <filesystem>
#include <string>

#include "loader/records.h"

namespace face::loader {

struct ProtocolFileOptions {
  std::string dataset;  // the prefix with which the images were imported
  std::string name;     // overrules the `protocol` column; without either, the file's name is taken
  bool closed_set = false;
  bool trains_on_other_folds = false;
  std::string template_pairs;  // a file that lists the trials between its templates
};

Dataset read_protocol_file(const std::filesystem::path& file, const ProtocolFileOptions& options);

}  // namespace face::loader
