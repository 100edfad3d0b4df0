// Attributes that arrive as text, from a manifest's columns or the fields of file names.
#pragma once

#include "loader/records.h"

namespace face::loader {

// Turns the images' attributes into numbers where they are such, and gives subjects those on which
// no subject's images disagree. Without `decimal_commas`, 1,5 stays text.
void settle_attributes(Dataset& dataset, bool decimal_commas = false);

}  // namespace face::loader
