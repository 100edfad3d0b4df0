// sqlite-face export gallery, import gallery: a gallery as a database of its own.
#include "store/people/gallery_copy.h"

#include "cli/command.h"
#include "support/files.h"

namespace face::cli::transfer_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string gallery;
  std::string file;
};

void export_gallery(const Request& request) {
  Connection from(request.database, Access::existing);
  if (std::filesystem::exists(request.file)) {
    throw Error("{} is in use; name a new place to export to", request.file);
  }
  PendingFile file(request.file);
  store::Copied copied;
  {
    Connection to({.path = file.path()}, Access::create);
    copied = copy_gallery(from.session(), to.session(), request.gallery);
  }
  file.commit();
  fmt::print("Wrote gallery {} to {}. Images: {}.\n", quote(request.gallery), request.file,
             copied.images);
}

void import_galleries(const Request& request) {
  Connection from({.path = request.file, .writes_nothing = true}, Access::existing);
  from.database().run("PRAGMA trusted_schema = OFF");
  const std::vector<std::string> galleries =
      request.gallery.empty()
          ? from.database().strings("SELECT DISTINCT gallery FROM main.face_enrolments")
          : std::vector{request.gallery};
  if (galleries.empty()) throw Error("{} holds no gallery", request.file);
  std::error_code missing;
  if (std::filesystem::equivalent(request.file, request.database.path, missing))
    throw Error("{} is the database itself", request.file);

  Connection to(request.database, Access::create);
  store::Transaction transaction(to.database());
  std::string report;
  for (const std::string& gallery : galleries) {
    const store::Copied copied = copy_gallery(from.session(), to.session(), gallery);
    report += fmt::format("Imported gallery {}. Images: {}, of which new: {}.\n", quote(gallery),
                          copied.images, copied.added);
  }
  transaction.commit();
  fmt::print("{}", report);
}

void define_export(CLI::App& app) {
  Request& request = start_command(app, export_gallery);
  app.add_option("GALLERY", request.gallery, "The gallery's name")->required();
  app.add_option("FILE", request.file, "A new file")->required();
}

void define_import(CLI::App& app) {
  Request& request = start_command(app, import_galleries);
  app.add_option("FILE", request.file, "From `export gallery`, or another database")->required();
  app.add_option("--gallery", request.gallery, "Only this one of the file's galleries");
}

const Command exporting("export gallery", "Write a gallery to a file, for `import gallery`",
                        define_export);
const Command importing("import gallery", "Import a gallery that was exported", define_import);

}  // namespace
}  // namespace face::cli::transfer_command
