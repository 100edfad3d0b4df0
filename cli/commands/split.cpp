// sqlite-face split: a protocol for images that came without one.
#include "evaluation/split.h"

#include "cli/importing.h"

namespace face::cli::split_command {
namespace {

void define(CLI::App& app) {
  const auto options = std::make_shared<evaluation::SplitOptions>();
  define_import(app, Importing::protocols, [options](const DatabaseOptions& database) {
    const evaluation::Split split =
        split_stored(Connection(database, Access::existing).database(), *options);
    loader::Dataset dataset{.protocols = {split.protocol}};
    loader::note(dataset.notes, "subjects without a gallery image, who are impostors only",
                 split.without_gallery);
    loader::note(dataset.notes, "subjects without a probe", split.without_probe);
    return dataset;
  });
  app.add_option("PROTOCOL", options->name, "The new protocol's name")->required();
  app.add_option("--dataset", options->dataset, "Only subjects whose names start with NAME/")
      ->type_name("NAME");
  app.add_option("--folds", options->folds, "How many groups are tested in turn (default: 2)")
      ->check(CLI::Range(1, 1000).description(""));
  app.add_flag("--dev", options->dev, "Keep one more group of each fold for development");
  app.add_option("--seed", options->seed, "Decides the groups (default: 0)");
  app.add_option("--gallery-pose", options->gallery_pose,
                 "The gallery's pose (default: each subject's most frontal)");
  app.add_option("--gallery-images", options->gallery_images, "How many per subject (default: 1)")
      ->check(CLI::Range(1, 1000).description(""));
  app.add_option("--unknown", options->unknown,
                 "The share of tested subjects who are not enrolled: an open set")
      ->check(CLI::Range(0.0, 1.0).description(""));
  app.add_option(
         "--train-images", options->train_images,
         "Train on and enrol this many images of everyone, drawn anew for each fold: a closed set")
      ->check(CLI::Range(1, 1000).description(""));
}

const Command command("split", "Make a seeded protocol of the stored images", define);

}  // namespace
}  // namespace face::cli::split_command
