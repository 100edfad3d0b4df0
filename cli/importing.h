// What the commands that add photos or protocols share: their options, and their report.
#pragma once

#include <functional>

#include "cli/command.h"
#include "loader/writer.h"

namespace face::cli {

enum class Importing { photos, protocols };

// Makes `app` a command that stores what `read` yields. Call it before adding other positionals.
void define_import(CLI::App& app, Importing what,
                   std::function<loader::Dataset(const DatabaseOptions&)> read);

// What was stored, which photos have no usable face, and how to find more faces.
void print_summary(const loader::Dataset& dataset, const loader::Summary& summary,
                   std::string_view database_path, bool dry_run = false);

}  // namespace face::cli
