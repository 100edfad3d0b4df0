// sqlite-face enrol: adds photos to a gallery and stores their templates, wholly or not at all.
#include <fmt/format.h>

#include "cli/importing.h"
#include "loader/datasets/folder.h"
#include "loader/formats/tree.h"
#include "store/decisions/assess.h"
#include "store/people/enrolment.h"
#include "support/files.h"
#include "vision/decode.h"

namespace face::cli::enrol_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string gallery;
  std::vector<std::filesystem::path> paths;
  std::optional<std::string> subject;
  loader::FolderOptions folder;
  ImportOptions importing{{.on_conflict = loader::OnConflict::keep}};
  std::optional<int> face;
  std::optional<std::string> model;
};

// Cameras reuse file names, so an image is also named by its content.
loader::ListedImage photo_of(const std::string& subject, const std::filesystem::path& file,
                             std::optional<int> face) {
  std::error_code absent;  // the writer reports it
  const std::string content =
      is_regular_file(file, absent) ? fingerprint(read_file(file, vision::max_photo_bytes)) : "";
  loader::ListedImage image{
      {.name = fmt::format("{}/{:.8}-{}", subject, content, file.filename().string()),
       .subject = subject}};
  image.file = file;
  image.face = face;
  return image;
}

loader::Dataset gather(const Request& request) {
  if (!request.subject) {
    if (request.paths.size() > 1 || !std::filesystem::is_directory(request.paths.front())) {
      throw Error("say whose photos these are with --subject, or name one folder of people");
    }
    return loader::read_folder(request.paths.front(), request.folder);
  }
  loader::Dataset dataset;
  std::vector<loader::File> files;
  for (const std::filesystem::path& path : request.paths) {
    if (!std::filesystem::is_directory(path)) {
      dataset.images.push_back(photo_of(*request.subject, path, request.face));
      files.push_back({path, path.filename(), path.stem(), path.extension(), true});
      continue;
    }
    const loader::Tree tree = loader::walk(path);
    note_left_out(dataset.notes, tree);
    note_other_files(dataset.notes, tree);
    for (const loader::File& file : tree.files) {
      files.push_back(file);
      if (!file.is_photo()) continue;
      dataset.images.push_back(photo_of(*request.subject, file.path, request.face));
    }
  }
  if (dataset.images.empty()) {
    throw Error("found no photo{}", dataset.notes.empty() ? "" : "; " + dataset.notes.front());
  }
  add_point_files(dataset, files, request.folder.landmarks);
  require_landmarks_used(dataset, request.folder.landmarks);
  return dataset;
}

void print_doubts(const store::Enrolment& enrolment) {
  for (const store::Duplicate& pair : enrolment.look_alikes) {
    fmt::print("{} looks like {} (likeness {:.2f}). If they are one person, `merge` them.\n",
               quote(pair.subject), quote(pair.other), pair.score);
  }
  loader::Notes poor;
  for (const auto& [flaw, names] : enrolment.poor_references) loader::note(poor, flaw, names);
  print_notes(stdout, poor, "Not a usable reference, as the photo ");
  if (!poor.empty())
    fmt::print("Only a good probe can match such a photo. Enrol a better one too.\n");
}

void run(const Request& request) {
  const loader::Dataset dataset = with_pose_angles(gather(request), request.importing);
  const loader::WriteOptions& options = request.importing.write;
  if (options.dry_run) return import_dataset(request.database, dataset, options);
  Connection connection(request.database, Access::create);
  store::Transaction transaction(connection.database());
  const loader::ImportSummary summary = loader::write(connection.session(), dataset, options);
  std::vector<int64_t> stored = summary.ids;
  std::erase(stored, 0);
  const store::Enrolment enrolment =
      enrol_images(connection.session(), request.gallery, stored, request.model);
  if (enrolment.images == 0) {
    store::Snapshot snapshot(connection.session());
    throw Error("nothing was enrolled: {}",
                summary.several_faces.empty()
                    ? "the photo " + no_face_flaw(snapshot)
                    : "there are several faces of similar size; pick one with --face");
  }

  transaction.commit();
  print_summary(dataset, summary, request.database.path);
  fmt::print("Enrolled {} of {} photos in gallery {}.\n", enrolment.images, summary.ids.size(),
             quote(request.gallery));
  print_doubts(enrolment);
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("GALLERY", request.gallery, "The gallery's name")->required();
  app.add_option("PATH", request.paths,
                 "A folder with one folder per person or, with --subject, photos and folders")
      ->required();
  CLI::Option* subject = app.add_option("--subject", request.subject, "Whom all the photos show");
  app.add_option("--pattern", request.folder.pattern, "How paths name people: '{subject}_*'")
      ->excludes(subject);
  app.add_option("--dataset", request.folder.dataset, "A prefix for subject and image names")
      ->excludes(subject);
  app.add_option("--face", request.face, "Which of several faces: 1 is the largest")
      ->needs(subject);
  app.add_option("--model", request.model, "Store templates for this model (default: the default)");
  add_import_options(app, Importing::photos, request.importing);
  add_landmark_options(app, request.folder.landmarks);
}

const Command command("enrol", "Add photos to a gallery", define);

}  // namespace
}  // namespace face::cli::enrol_command
