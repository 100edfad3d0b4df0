// A table that gives images their roles in protocols, or lists the pairs to compare.
#pragma once

#include <filesystem>
#include <string>

#include "loader/records.h"

namespace face::loader {

struct ProtocolFileOptions {
  std::string dataset;  // the prefix with which the images were imported
  std::string name;     // overrules the `protocol` column; without either, the file's name is taken
  bool closed_set = false;
};

Dataset read_protocol_file(const std::filesystem::path& file, const ProtocolFileOptions& options);

}  // namespace face::loader
