// Reading stored images: their rows, and the faces in their photos.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/db/snapshot.h"
#include "store/images/vectors.h"
#include "vision/chip.h"
#include "vision/image.h"

namespace face::store {

using vision::Image;

// All but its chip. Throws Error for an unknown id.
Image read_image(Database& database, int64_t id);

// Changes whenever anything that a score depends on does.
uint64_t signature_of(const Image& image);

// Roughly what it takes in memory.
size_t bytes_held(const Image& image);

// Empty for an image that is only a vector.
Bytes read_photo(Database& database, int64_t id);

// Calls `use` for each image, in parallel, with its chip, which is null if it has no face. Photos
// are read a bounded batch at a time, and their chips are cached.
using Chip = std::shared_ptr<const vision::Chip>;
void for_each_chip(Snapshot& snapshot, std::span<const Image* const> images,
                   vision::ChipParts parts,
                   const std::function<void(size_t index, const Chip&)>& use);

// That of the first image's vector from that source, if there is one.
std::optional<size_t> stored_vector_length(Database& database, std::string_view source = "");

}  // namespace face::store
