// What the commands that add photos or protocols share: their options, and their report.
#pragma once

#include <functional>

#include "cli/command.h"
#include "loader/formats/points.h"
#include "loader/writer.h"

namespace face::cli {

enum class Importing { photos, protocols };

struct ImportOptions {
  loader::WriteOptions write;
  std::vector<std::string> poses;  // as NAME=YAW[,PITCH]
};

// Every option that a message of the writer may advise. Values in `options` are the defaults.
void add_import_options(CLI::App& app, Importing what, ImportOptions& options);

// Likewise for the readers of folders: --landmarks and --points.
void add_landmark_options(CLI::App& app, loader::LandmarkOptions& options);

// An option that names a file or folder, and may be repeated.
void add_paths(CLI::App& app, const std::string& name, std::vector<std::filesystem::path>& paths,
               const std::string& description);

loader::Dataset with_pose_angles(loader::Dataset dataset, const ImportOptions& options);

// The database to open for an import: a dry run neither creates nor upgrades a file.
DatabaseOptions database_for_import(DatabaseOptions database, const loader::WriteOptions& options);

// Stores the dataset, or with a dry run checks it, and prints the outcome.
void import_dataset(const DatabaseOptions& database, const loader::Dataset& dataset,
                    const loader::WriteOptions& options, Format format = Format::aligned);

// Makes `app` a command that stores what `read` yields. Call it before adding other positionals.
void define_import(CLI::App& app, Importing what,
                   std::function<loader::Dataset(const DatabaseOptions&)> read);

// What was stored, which photos have no usable face, and how to find more faces.
void print_summary(const loader::Dataset& dataset, const loader::ImportSummary& summary,
                   std::string_view database_path, bool dry_run = false);

}  // namespace face::cli
