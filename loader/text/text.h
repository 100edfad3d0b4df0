// A text file's content, and small operations on text that the readers share.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/bytes.h"

namespace face::loader {

// A UTF-8 or UTF-16 file as UTF-8, without its byte-order mark. It may be compressed (archive.h).
// Anything else is an error that names the line.
Bytes read_text(const std::filesystem::path& file);

// Without spaces, tabs and no-break spaces at either end.
std::string_view trim(std::string_view text);

// Lower case, with one _ for each run of spaces and ASCII punctuation between words.
std::string snake_case(std::string_view text);

}  // namespace face::loader
