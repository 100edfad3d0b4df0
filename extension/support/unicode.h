// Users' text, which may be in any script, or not UTF-8 at all.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace face {

// Each byte that is not part of a UTF-8 character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// How many columns the text takes: two for a wide character, and none for a combining one.
size_t display_width(std::string_view text);

}  // namespace face
