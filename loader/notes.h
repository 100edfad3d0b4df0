// What an import tells the user besides its counts: what is missing or was left out, and why.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace face::loader {

using Notes = std::vector<std::string>;

// Adds "<what> (12): a, b, c, ...", unless there are no items.
void note(Notes& notes, std::string_view what, const std::vector<std::string>& items);

// Notes the subjects that stay different people, but are more often a slip of the keyboard.
void note_spellings(Notes& notes, const std::set<std::string>& names);

// "a, b, c, ..." for a message.
std::string first_few(const std::vector<std::string>& items);

}  // namespace face::loader
