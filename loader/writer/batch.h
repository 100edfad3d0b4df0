// Stores images a few at a time, so that memory stays bounded whatever their number.
#pragma once

#include <cstddef>
#include <span>

#include "loader/writer.h"
#include "loader/writer/image_plan.h"

namespace face::loader {

// Carries out the first steps, and returns how many. A photo that is refused gets a `fault`.
size_t store_batch(store::Session& session, std::span<ImageStep> steps, ImportSummary& summary);

}  // namespace face::loader
