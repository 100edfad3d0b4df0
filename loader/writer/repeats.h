// What an import stores twice: one person under two names, or one photo under two.
#pragma once

#include <span>

#include "loader/records.h"
#include "loader/writer/image_plan.h"

namespace face::loader {

// Notes those in which the steps have a part, once their photos have been read.
void note_repeats(Notes& notes, store::Database& database, std::span<const ImageStep> steps);

}  // namespace face::loader
