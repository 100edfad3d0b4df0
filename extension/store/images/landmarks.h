// Whether landmarks that a user gives are possible for a face in their photo.
#pragma once

#include <string_view>

#include "vision/image.h"

namespace face::store {

// Throws Error, naming the likely cause, for standard landmarks that are placeholders, fractions,
// outside the photo, or a face's mirror image.
void check_landmarks(const vision::Landmarks& landmarks, int width, int height);

// Whether left_<part> and right_<part> have each other's place: `part` is "eye" or "mouth". The
// head may be any way up if a nose or mouth shows which; otherwise it is taken to be upright.
bool sides_are_swapped(const vision::Landmarks& landmarks, std::string_view part);

}  // namespace face::store
