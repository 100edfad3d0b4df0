#include "cli/render/output.h"

#include <cstdio>
#include <cstring>
#include <string>

#include "support/error.h"
#include "support/files.h"

namespace face::cli {
namespace {

void refuse_database(const std::filesystem::path& file) {
  if (is_database(file)) throw Error("{} is a database, and is not overwritten", file.string());
}

}  // namespace

Output::Output(const std::optional<std::filesystem::path>& file,
               const std::vector<std::filesystem::path>& inputs) {
  if (!file) return;
  name_ = file->string();
  refuse_database(*file);
  for (const std::filesystem::path& input : inputs) {
    std::error_code absent;
    if (equivalent(*file, input, absent)) throw Error("{} is also an input", name_);
  }
  if (std::freopen(file_.emplace(*file).path().c_str(), "w", stdout) == nullptr) {
    throw Error("{}: {}", name_, std::strerror(errno));
  }
}

void Output::finish() {
  if (!file_) return;
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error("{}: {}", name_, std::strerror(errno));
  file_->commit();
}

void write_output(const std::filesystem::path& file, std::string_view content) {
  refuse_database(file);
  write_file(file, bytes_of(content));
}

bool is_database(const std::filesystem::path& file) {
  constexpr std::string_view magic = "SQLite format 3";
  return start_of_file(file, magic.size()) == magic;
}

}  // namespace face::cli
