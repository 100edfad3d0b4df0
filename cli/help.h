// What --help says under a command's options.
#pragma once

#include <CLI/CLI.hpp>

namespace face::cli {

// Gives the program and its main commands examples, and the methods where they take one. Call it
// once every command is defined.
void add_help(CLI::App& program);

}  // namespace face::cli
