// sqlite-face import vectors: another system's embeddings, under the name of their source.
#include "cli/importing.h"
#include "cli/render/progress.h"
#include "loader/vectors/import.h"

namespace face::cli::import_vectors_command {
namespace {

struct Request {
  DatabaseOptions database;
  loader::VectorImport vectors;
  ImportOptions options;
  Format format = Format::aligned;
};

void run(const Request& request) {
  const loader::WriteOptions& write = request.options.write;
  Connection connection(database_for_import(request.database, write), Access::any);
  // Names arrive in any order, so their index must fit in the page cache.
  connection.database().run_script("PRAGMA cache_size = -131072; PRAGMA temp_store = MEMORY");
  const loader::VectorSummary summary =
      import_vectors(connection.session(), request.vectors, write);
  clear_progress();
  if (request.format == Format::aligned) {
    fmt::print(
        "{} vectors of {} numbers: {} as new images, {} for stored images, {} already stored\n",
        summary.vectors, summary.dimensions, summary.added, summary.attached, summary.unchanged);
  } else {
    print_counts({{"vectors", summary.vectors},
                  {"dimensions", summary.dimensions},
                  {"added", summary.added},
                  {"attached", summary.attached},
                  {"unchanged", summary.unchanged},
                  {"skipped", summary.skipped}},
                 request.format);
  }
  std::FILE* const stream = stream_for_notes(request.format);
  print_notes(stream, summary.notes, "Note: ");
  if (write.dry_run) fmt::print(stream, "Dry run: nothing was written.\n");
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  loader::VectorImport& vectors = request.vectors;
  app.add_option("FILE", vectors.files.file, "A .npy or .npz file, or a table")->required();
  app.add_option("--names", vectors.files.names, "The images' names, one for each vector")
      ->type_name("LIST");
  app.add_option("--as", vectors.source, "The name of the system that made them")
      ->type_name("SOURCE");
  app.add_option("--subjects", vectors.files.subjects,
                 "Whose they are (default: each name's first folder)")
      ->type_name("LIST");
  app.add_option("--pattern", vectors.pattern,
                 "Where a name holds its subject, as in {subject}_{shot:d}");
  app.add_option("--array", vectors.files.array, "Which array of a .npz holds the vectors")
      ->type_name("NAME");
  app.add_option("--dataset", vectors.dataset, "Prefix subject and image names with NAME/")
      ->type_name("NAME");
  app.add_flag("--attach", vectors.attaches,
               "Every name is a stored image's, but for its extension or leading folders");
  app.add_flag("--skip-bad", request.options.write.skip_bad,
               "Count an image whose vector is zero or not finite as a failure to acquire");
  add_import_options(app, Importing::protocols, request.options);
  add_format_options(app, request.format);
}

const Command command("import vectors", "Import another system's embeddings", define);

}  // namespace
}  // namespace face::cli::import_vectors_command
