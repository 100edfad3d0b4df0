#include "cli/importing.h"

#include <set>

#include <fmt/format.h>

#include "cli/evaluating.h"
#include "loader/text/numbers.h"
#include "support/unicode.h"

namespace face::cli {
namespace {

struct Request {
  DatabaseOptions database;
  ImportOptions options;
  Format format = Format::aligned;
  evaluation::RunRequest runs;
};

const std::map<std::string, loader::OnConflict> conflict_choices = {
    {"refuse", loader::OnConflict::refuse},
    {"keep", loader::OnConflict::keep},
    {"replace", loader::OnConflict::replace}};

size_t count_subjects(const loader::Dataset& dataset) {
  std::set<std::string> subjects;
  for (const loader::ListedImage& image : dataset.images)
    subjects.insert(normal_name(image.subject));
  return subjects.size();
}

// NAME=YAW or NAME=YAW,PITCH
void set_pose_angles(loader::Dataset& dataset, std::string_view setting) {
  const size_t equals = std::min(setting.rfind('='), setting.size());
  const std::string_view angles = setting.substr(std::min(equals + 1, setting.size()));
  const size_t comma = angles.find(',');
  const auto yaw = loader::parse_number(angles.substr(0, comma));
  const auto pitch =
      loader::parse_number(comma == std::string_view::npos ? "0" : angles.substr(comma + 1));
  if (!yaw || !pitch || !(std::abs(*yaw) <= 180 && std::abs(*pitch) <= 90)) {
    throw Error("--pose is {}; expected NAME=YAW or NAME=YAW,PITCH, in degrees", quote(setting));
  }
  bool used = false;
  for (loader::ListedImage& image : dataset.images) {
    if (image.pose.name != setting.substr(0, equals)) continue;
    image.pose.angles = {*yaw, *pitch};
    used = true;
  }
  if (!used) throw Error("--pose: no image has the pose {}", quote(setting.substr(0, equals)));
}

void print_remarks(std::FILE* stream, const loader::Dataset& dataset,
                   const loader::ImportSummary& summary, std::string_view database_path) {
  print_notes(stream, summary.skipped, "Skipped ");
  loader::Notes faceless;
  loader::note(faceless, "no face, as failures to acquire", summary.without_face);
  loader::note(faceless, "several faces of similar size, as failures to acquire",
               summary.several_faces);
  print_notes(stream, faceless, "Stored with ");
  if (!summary.several_faces.empty()) {
    fmt::print(stream,
               "To pick one, give its landmarks, or its number (1 is the largest) with --redetect: "
               "as a manifest's face_number, or to `enrol --subject NAME --face N`.\n");
  }
  print_notes(stream, dataset.notes, "Note: ");
  print_notes(stream, summary.notes, "Note: ");
  if (summary.used_cascade) {
    fmt::print(
        stream,
        "No detector is stored, so missing landmarks rely on OpenCV's near-frontal cascades.\n"
        "For all poses, run `sqlite-face init {}` and import again with --redetect.\n",
        printable(database_path));
  }
}

std::vector<std::pair<std::string, size_t>> counts_of(const loader::Dataset& dataset,
                                                      const loader::ImportSummary& summary) {
  return {{"images", dataset.images.size()},
          {"subjects", count_subjects(dataset)},
          {"added", summary.added},
          {"updated", summary.updated},
          {"unchanged", summary.unchanged},
          {"skipped", summary.skipped.size()},
          {"without_face", summary.without_face.size() + summary.several_faces.size()},
          {"protocols", summary.protocols.size()}};
}

void add_evaluation(CLI::App& app, evaluation::RunRequest& runs) {
  const auto store = [&runs](const std::vector<std::string>& words) {
    runs.protocols = words.front();
    runs.methods.assign(words.begin() + 1, words.end());
  };
  CLI::Option* evaluate = app.add_option_function<std::vector<std::string>>(
                                 "--evaluate", store, "Then do as `evaluate` does")
                              ->type_name("PROTOCOL [METHOD]")
                              ->excludes("--dry-run");
  add_system_options(app, runs);
  for (const char* name : {"--options", "--model"}) app.get_option(name)->needs(evaluate);
}

}  // namespace

DatabaseOptions database_for_import(DatabaseOptions database, const loader::WriteOptions& options) {
  database.writes_nothing = options.dry_run;
  if (options.dry_run && !std::filesystem::exists(database.path)) database.path = ":memory:";
  return database;
}

void add_import_options(CLI::App& app, Importing what, ImportOptions& options) {
  loader::WriteOptions& write = options.write;
  app.add_flag("--dry-run", write.dry_run, "Check and report, but write nothing");
  app.add_option_function<std::string>(
         "--on-conflict",
         [&write](const std::string& choice) { write.on_conflict = conflict_choices.at(choice); },
         fmt::format("Where other values are already stored (default: {})",
                     write.on_conflict == loader::OnConflict::keep ? "keep" : "refuse"))
      ->check(CLI::IsMember({"refuse", "keep", "replace"}));
  if (what != Importing::photos) return;
  app.add_flag("--skip-bad", write.skip_bad,
               "Leave out photos that cannot be read, or whose landmarks are impossible");
  app.add_flag("--redetect", write.redetect,
               "Look again for faces in photos that are already stored");
  app.add_option("--pose", options.poses, "Give a named pose its angles; may be repeated")
      ->type_name("NAME=YAW[,PITCH]")
      ->allow_extra_args(false);
}

void add_paths(CLI::App& app, const std::string& name, std::vector<std::filesystem::path>& paths,
               const std::string& description) {
  const auto store = [&paths](const std::vector<std::string>& given) {
    paths.assign(given.begin(), given.end());
  };
  app.add_option_function<std::vector<std::string>>(name, store, description + "; may be repeated")
      ->type_name("PATH")
      ->allow_extra_args(false);
}

void add_landmark_options(CLI::App& app, loader::LandmarkOptions& options) {
  add_paths(app, "--landmarks", options.roots, "A landmark file or folder apart from the photos");
  app.add_option("--points", options.points,
                 "Which of a file's points are the eyes, nose tip and mouth corners, from 0, as in "
                 "36-41,42-47,30,48,54");
}

loader::Dataset with_pose_angles(loader::Dataset dataset, const ImportOptions& options) {
  for (const std::string& setting : options.poses) set_pose_angles(dataset, setting);
  return dataset;
}

void import_dataset(const DatabaseOptions& database, const loader::Dataset& dataset,
                    const loader::WriteOptions& options, Format format) {
  const std::string& path = database.path;
  Connection connection(database_for_import(database, options), Access::any);
  // Listed pairs arrive in no order of their probes, so that index must fit in the page cache.
  connection.database().run_script("PRAGMA cache_size = -48000; PRAGMA temp_store = MEMORY");
  const loader::ImportSummary summary = loader::write(connection.session(), dataset, options);
  if (format == Format::aligned) {
    print_summary(dataset, summary, path, options.dry_run);
  } else {
    print_counts(counts_of(dataset, summary), format);
    print_remarks(stderr, dataset, summary, path);
  }
}

void define_import(CLI::App& app, Importing what,
                   std::function<loader::Dataset(const DatabaseOptions&)> read) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  add_import_options(app, what, request->options);
  add_format_options(app, request->format);
  add_evaluation(app, request->runs);
  app.callback([request, read = std::move(read)] {
    request->database.writes_nothing = request->options.write.dry_run;
    import_dataset(request->database, with_pose_angles(read(request->database), request->options),
                   request->options.write, request->format);
    if (request->runs.protocols.empty()) return;
    if (request->format == Format::aligned) fmt::print("\n");
    evaluate_and_print(request->database, request->runs, {.format = request->format});
  });
}

void print_summary(const loader::Dataset& dataset, const loader::ImportSummary& summary,
                   std::string_view database_path, bool dry_run) {
  if (!dataset.images.empty()) {
    fmt::print("{} of {}: {} new, {} updated, {} already stored\n",
               counted(dataset.images.size(), "image", "images"),
               counted(count_subjects(dataset), "subject", "subjects"), summary.added,
               summary.updated, summary.unchanged);
  }
  for (const loader::ProtocolSummary& protocol : summary.protocols) {
    fmt::print("Protocol {}: {}, {}{}\n", printable(protocol.name),
               counted(protocol.folds, "fold", "folds"),
               counted(protocol.trials, "trial", "trials"),
               protocol.changed ? "" : " (already stored)");
  }
  print_remarks(stdout, dataset, summary, database_path);
  if (dry_run) fmt::print("Dry run: nothing was written.\n");
}

}  // namespace face::cli
