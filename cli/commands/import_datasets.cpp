// sqlite-face import folder, feret, xm2vts, pie, lfw and cfp: trees of photos, as they are
// distributed.
#include <fmt/format.h>

#include "cli/importing.h"
#include "loader/datasets/cfp.h"
#include "loader/datasets/feret.h"
#include "loader/datasets/folder.h"
#include "loader/datasets/lfw.h"
#include "loader/datasets/pie.h"
#include "loader/datasets/xm2vts.h"

namespace face::cli::import_datasets_command {
namespace {

// Adds DB, ROOT and the options of every import. The result lives as long as `app`.
template <typename Options>
Options& define_tree(CLI::App& app,
                     loader::Dataset (*read)(const std::filesystem::path&, const Options&)) {
  const auto root = std::make_shared<std::string>();
  const auto options = std::make_shared<Options>();
  define_import(app, Importing::photos,
                [=](const DatabaseOptions&) { return read(*root, *options); });
  app.add_option("ROOT", *root, "A folder that holds the photos, at any depth")->required();
  return *options;
}

void add_seed(CLI::App& app, uint64_t& seed) {
  app.add_option("--seed", seed, "Decides which subjects train and which are tested (default: 0)");
}

void define_folder(CLI::App& app) {
  auto& options = define_tree(app, loader::read_folder);
  app.add_option(
      "--pattern", options.pattern,
      "What the paths say, as in {subject}_{pose}_{shot:d} (default: a folder per person)");
  app.add_option("--dataset", options.dataset, "Prefix subject and image names with NAME/")
      ->type_name("NAME");
  add_landmark_options(app, options.landmarks);
}

void define_feret(CLI::App& app) {
  auto& options = define_tree(app, loader::read_feret);
  add_paths(app, "--lists", options.lists, "A folder of partition lists, or the map, outside ROOT");
  add_landmark_options(app, options.landmarks);
  add_seed(app, options.seed);
}

void define_xm2vts(CLI::App& app) {
  auto& options = define_tree(app, loader::read_xm2vts);
  app.add_option("--pattern", options.pattern,
                 "The five-pose set's paths, as in {subject}/{session}_{pose}");
  app.add_option("--frontal", options.frontal,
                 "That set's frontal {pose} (default: the one that starts with F)");
  app.add_option("--sides", options.sides, "What 042_4_l1 is (default: as its folder says)")
      ->check(CLI::IsMember({"darkened", "profile"}));
  add_landmark_options(app, options.landmarks);
  add_seed(app, options.seed);
}

// As decimals even with a leading zero, which CLI11 would take for octal.
void add_numbers(CLI::App& app, const std::string& name, std::vector<int>& numbers,
                 const std::string& what) {
  const auto store = [&numbers](const std::vector<double>& given) {
    numbers.assign(given.begin(), given.end());
  };
  app.add_option_function<std::vector<double>>(
         name, store,
         fmt::format("The protocol's {}, the gallery's first (default: {})", what,
                     fmt::join(numbers, ",")))
      ->check(CLI::Range(0.0, 99.0).description(""))
      ->type_name("N,N,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void define_pie(CLI::App& app) {
  auto& options = define_tree(app, loader::read_pie);
  app.add_option("--set", options.set, "The protocol's images (default: illum)")
      ->check(CLI::IsMember({"illum", "lights"}));
  add_numbers(app, "--cameras", options.cameras, "cameras");
  add_numbers(app, "--flashes", options.flashes, "flashes");
  app.add_option("--pixel-order", options.pixel_order,
                 "How .mat crops are flattened (default: as the faces suggest)")
      ->check(CLI::IsMember({"columns", "rows"}));
  add_landmark_options(app, options.landmarks);
  add_seed(app, options.seed);
}

void define_lfw(CLI::App& app) {
  auto& options = define_tree(app, loader::read_lfw);
  add_paths(app, "--pairs", options.pairs, "A pair list (default: those in or beside ROOT)");
  add_landmark_options(app, options.landmarks);
}

void define_cfp(CLI::App& app) {
  add_landmark_options(app, define_tree(app, loader::read_cfp).landmarks);
}

const Command cfp("import cfp", "Import CFP and its two protocols", define_cfp);
const Command folder("import folder", "Import a folder per person, or photos named by a pattern",
                     define_folder);
const Command feret("import feret", "Import FERET, gray or colour, and its protocols",
                    define_feret);
const Command xm2vts("import xm2vts", "Import XM2VTS and its protocols", define_xm2vts);
const Command pie("import pie", "Import CMU PIE, its .mat crops or Multi-PIE", define_pie);
const Command lfw("import lfw", "Import LFW and its pair lists", define_lfw);

}  // namespace
}  // namespace face::cli::import_datasets_command
