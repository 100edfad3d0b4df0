// sqlite-face import manifest, import protocol: the user's own tables.
#include "cli/importing.h"
#include "loader/formats/manifest.h"
#include "loader/formats/protocol_file.h"

namespace face::cli::import_tables_command {
namespace {

void define_manifest(CLI::App& app) {
  struct Request {
    std::string file, dataset, root;
  };
  const auto request = std::make_shared<Request>();
  define_import(app, Importing::photos, [request](const DatabaseOptions&) {
    return loader::read_manifest(request->file, request->dataset, request->root);
  });
  app.add_option("FILE", request->file,
                 "A table with path and subject; optionally pose, yaw, pitch, <landmark>_x, "
                 "<landmark>_y and attributes")
      ->required();
  app.add_option("--dataset", request->dataset, "Prefix subject and image names with NAME/")
      ->type_name("NAME");
  app.add_option("--root", request->root, "Where paths count from (default: the file's folder)")
      ->type_name("FOLDER");
}

void define_protocol(CLI::App& app) {
  struct Request {
    std::string file;
    loader::ProtocolFileOptions options;
  };
  const auto request = std::make_shared<Request>();
  define_import(app, Importing::protocols, [request](const DatabaseOptions&) {
    return loader::read_protocol_file(request->file, request->options);
  });
  app.add_option(
         "FILE", request->file,
         "A table with role and path, or gallery and probe; optionally protocol, fold, split, "
         "template, media and closed_set. Or a pair list, such as LFW's")
      ->required();
  app.add_option("--dataset", request->options.dataset,
                 "The prefix that the images were imported with")
      ->type_name("NAME");
  app.add_option("--name", request->options.name, "The protocol's name (default: as in the file)");
  app.add_flag("--closed-set", request->options.closed_set,
               "The protocol trains on its evaluation subjects by design");
  app.add_option("--pairs", request->options.template_pairs, "The trials between FILE's templates")
      ->type_name("LIST");
  app.add_flag("--cross-train", request->options.trains_on_other_folds,
               "Give each fold of pairs the other folds' people as its world set");
}

const Command manifest("import manifest", "Import the photos that a table lists", define_manifest);
const Command protocol("import protocol", "Import protocols from a table", define_protocol);

}  // namespace
}  // namespace face::cli::import_tables_command
