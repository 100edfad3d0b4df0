// Commands that print to standard output, or with -o to a file.
#pragma once

#include <filesystem>
#include <vector>

namespace face::cli {

// From now on standard output is `file`, which if new is readable by its owner only. Refuses to
// overwrite a database or one of the command's `inputs`.
void redirect_output(const std::filesystem::path& file,
                     const std::vector<std::filesystem::path>& inputs = {});

// Whether this is a regular file that starts as a SQLite database does.
bool is_database(const std::filesystem::path& file);

}  // namespace face::cli
