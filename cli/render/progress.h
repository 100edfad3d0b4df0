// A progress bar on standard error, drawn only if that is a terminal.
#pragma once

#include <cstddef>
#include <string_view>

namespace face::cli {

// Has the signature of Job::Progress. The bar is wiped when `done` reaches `total`.
void show_progress(std::string_view stage, size_t done, size_t total);
void clear_progress();

}  // namespace face::cli
