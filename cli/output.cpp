#include "cli/output.h"

#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include "support/error.h"
#include "support/files.h"

namespace face::cli {

void redirect_output(const std::filesystem::path& file,
                     const std::vector<std::filesystem::path>& inputs) {
  if (is_database(file)) throw Error("{} is a database, and is not overwritten", file.string());
  for (const std::filesystem::path& input : inputs) {
    std::error_code absent;
    if (equivalent(file, input, absent)) throw Error("{} is also an input", file.string());
  }
  write_file(file, {});
  if (std::freopen(file.c_str(), "w", stdout) == nullptr) {
    throw Error("{}: {}", file.string(), std::strerror(errno));
  }
}

bool is_database(const std::filesystem::path& file) {
  constexpr std::string_view magic = "SQLite format 3";
  std::string start(magic.size(), '\0');
  if (is_regular_file(file)) std::ifstream(file).read(start.data(), magic.size());
  return start == magic;
}

}  // namespace face::cli
