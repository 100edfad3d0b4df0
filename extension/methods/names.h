// The methods' names, apart from their mathematics.
#pragma once

#include <string_view>
#include <vector>

namespace face::methods {

// Every name that face_train takes; each has a verify_<name> function.
std::vector<std::string_view> method_names();

}  // namespace face::methods
