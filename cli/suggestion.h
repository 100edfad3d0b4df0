// What a mistyped command or option was probably meant to be.
#pragma once

#include <span>
#include <string>

#include <CLI/CLI.hpp>

namespace face::cli {

// A sentence about the first unknown word that is close to a known one; otherwise empty.
std::string suggestion(const CLI::App& program, std::span<char*> arguments);

}  // namespace face::cli
