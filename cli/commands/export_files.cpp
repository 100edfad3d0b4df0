// sqlite-face export images|model: what a database holds, as files that another can import.
#include <fmt/format.h>

#include "cli/command.h"
#include "store/images/images.h"
#include "store/models/models.h"
#include "support/files.h"

namespace face::cli::export_files_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::filesystem::path destination;
  std::optional<std::string> gallery;
  std::optional<std::string> subject;
  std::string model;
};

void refuse_to_overwrite(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_empty(path)) {
    throw Error("{} is in use; name a new place to export to", path.string());
  }
}

// Files are named by id, since an image's name may be any text. Only its extension is kept.
std::string file_name(int64_t id, const std::filesystem::path& name) {
  std::string extension = name.extension().string();
  extension.resize(std::min(extension.size(), extension.find('#')));  // one face of a photo
  const bool is_plain = extension.size() > 1 && extension.size() <= 5 &&
                        std::all_of(extension.begin() + 1, extension.end(),
                                    [](unsigned char letter) { return std::isalnum(letter); });
  return fmt::format("{}{}", id, is_plain ? extension : ".image");
}

std::string manifest_header() {
  std::string header = "path,subject,pose,yaw,pitch";
  for (const std::string_view name : vision::standard_landmarks) {
    header += fmt::format(",{0}_x,{0}_y", name);
  }
  return header + ",original_name\n";
}

std::string manifest_line(const vision::Image& image, std::string_view file,
                          std::string_view name) {
  const vision::Pose& pose = image.pose;
  std::string line = fmt::format("{},{},{}", file, csv_field(image.subject), csv_field(pose.name));
  line += pose.angles ? fmt::format(",{},{}", pose.angles->yaw, pose.angles->pitch) : ",,";
  for (const std::string_view landmark : vision::standard_landmarks) {
    const auto found = image.landmarks.find(landmark);
    line += found != image.landmarks.end() ? fmt::format(",{},{}", found->second.x, found->second.y)
                                           : ",,";
  }
  return fmt::format("{},{}\n", line, csv_field(name));
}

// Half an export would pass for a whole one, and holds faces. The folder was empty before it.
struct Undo {
  std::filesystem::path folder;

  ~Undo() {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
      remove(entry, ignored);
  }
};

void export_images(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  refuse_to_overwrite(request.destination);
  store::Statement rows = database.query(
      "SELECT id, name FROM main.face_images WHERE width IS NOT NULL"
      " AND (?1 IS NULL OR id IN (SELECT image_id FROM main.face_enrolments WHERE gallery = ?1))"
      " AND (?2 IS NULL OR subject = ?2) ORDER BY id",
      request.gallery, request.subject);
  if (!rows.step()) throw Error("no stored photo fits, so there is nothing to export");
  if (std::filesystem::create_directories(request.destination)) {
    std::filesystem::permissions(request.destination, std::filesystem::perms::owner_all);
  }

  Undo undo{request.destination};
  std::string manifest = manifest_header();
  size_t count = 0;
  do {
    const vision::Image image = store::read_image(database, rows.integer(0));
    const std::string file = file_name(image.id, rows.text(1));
    write_file(request.destination / file, store::read_photo(database, image.id));
    manifest += manifest_line(image, file, rows.text(1));
    ++count;
  } while (rows.step());
  write_file(request.destination / "manifest.csv", bytes_of(manifest));
  undo.folder.clear();
  fmt::print("Wrote {} photos and manifest.csv to {}\n", count, request.destination.string());
}

void define_images(CLI::App& app) {
  Request& request = start_command(app, export_images);
  app.add_option("FOLDER", request.destination, "A new or empty folder")->required();
  app.add_option("--gallery", request.gallery, "Only the photos enrolled in this gallery");
  app.add_option("--subject", request.subject, "Only this person's photos");
}

void export_model(const Request& request) {
  Connection connection(request.database, Access::existing);
  refuse_to_overwrite(request.destination);
  write_file(request.destination, store::read_model(connection.database(), request.model));
}

void define_model(CLI::App& app) {
  Request& request = start_command(app, export_model);
  app.add_option("NAME", request.model, "The model's name")->required();
  app.add_option("FILE", request.destination, "A new file")->required();
}

const Command images("export images", "Write the original photos and a manifest", define_images);
const Command model("export model", "Write a model to a file, for `model add`", define_model);

}  // namespace
}  // namespace face::cli::export_files_command
