// Users' text, which may be in any script, or not UTF-8 at all.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace face {

// Each byte that is not part of a UTF-8 character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// Only ASCII letters change.
std::string lower_case(std::string_view text);

// One character.
std::string utf8_of(char32_t code);

// How many columns the text takes: two for a wide character, and none for a combining one.
size_t display_width(std::string_view text);

// The one form in which a person's name is stored and compared: composed (NFC), with one plain
// space between words and none around them, and without invisible marks such as a byte-order mark.
// Text that is not UTF-8 stays as it is.
std::string normal_name(std::string_view name);

// True for most names that are normal already, and quicker than making a copy.
bool is_plain_name(std::string_view name);

// With its accents apart from their letters (NFD), as macOS writes file names.
std::string decomposed(std::string_view text);

// The same for names that a reader may take for one: those that differ in letter case, in width, in
// the kind of apostrophe or dash, by _ for a space or by a final full stop.
std::string name_likeness(std::string_view name);

}  // namespace face
