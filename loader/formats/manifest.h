// A table with one row per photo: its path and subject, and whatever else is known of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "loader/records.h"

namespace face::loader {

// Paths count from `root`, or from the manifest's own folder if that is empty.
Dataset read_manifest(const std::filesystem::path& file, std::string_view dataset = {},
                      const std::filesystem::path& root = {});

// The name of the image that a manifest or a protocol file lists as `path`.
std::string image_name(std::string_view dataset, std::string_view path);

}  // namespace face::loader
