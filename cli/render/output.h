// Commands that print to standard output, or with -o to a file.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "support/files.h"

namespace face::cli {

// While it lives, standard output is `file`, if one is given. That appears only at finish().
// Refuses to overwrite a database or one of the command's `inputs`.
class Output {
 public:
  explicit Output(const std::optional<std::filesystem::path>& file,
                  const std::vector<std::filesystem::path>& inputs = {});
  void finish();

 private:
  std::optional<PendingFile> file_;
  std::string name_;
};

// A whole file, under the same rules.
void write_output(const std::filesystem::path& file, std::string_view content);

// Whether this is a regular file that starts as a SQLite database does.
bool is_database(const std::filesystem::path& file);

}  // namespace face::cli
