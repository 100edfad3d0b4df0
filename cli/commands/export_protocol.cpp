// sqlite-face export protocol: a protocol's trials, for another system to score.
#include "cli/command.h"
#include "cli/render/output.h"
#include "evaluation/folds.h"

namespace face::cli::export_protocol_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string protocol;
  bool roles = false;
  std::optional<std::filesystem::path> output;
};

constexpr std::string_view trials_sql = R"(
  SELECT fold, split, trial.pose, gallery.name AS gallery, probe.name AS probe, genuine
  FROM main.face_trials AS trial
  CROSS JOIN main.face_images AS gallery ON gallery.id = gallery_id
  CROSS JOIN main.face_images AS probe ON probe.id = probe_id WHERE protocol = ?1)";

constexpr std::string_view template_trials_sql = R"(
  SELECT fold, split, gallery_template AS gallery, probe_template AS probe, gallery_subject,
         probe_subject
  FROM main.face_template_trials WHERE protocol = ?1)";

constexpr std::string_view roles_sql = R"(
  SELECT fold, split, role, template, media, name AS path, subject FROM (
    SELECT fold, split, role, NULL AS template, NULL AS media, image_id
    FROM main.face_protocol_images WHERE protocol = ?1
    UNION ALL
    SELECT fold, split, role, template, media, image_id
    FROM main.face_protocol_templates WHERE protocol = ?1)
  CROSS JOIN main.face_images ON id = image_id)";

void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  evaluation::fold_names(database, request.protocol);
  const bool has_templates = database.exists(
      "SELECT 1 FROM main.face_protocol_templates WHERE protocol = ?1", request.protocol);
  const std::string_view sql = has_templates ? template_trials_sql : trials_sql;
  store::Statement rows = database.query(request.roles ? roles_sql : sql, request.protocol);
  Output output(request.output);
  print_rows(rows, Format::csv);
  output.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("PROTOCOL", request.protocol, "A name in face_protocols")->required();
  app.add_flag("--roles", request.roles, "Write each image's role and template instead");
  app.add_option("-o,--output", request.output, "The file to write (default: standard output)");
}

const Command command("export protocol", "Write a protocol's trials as CSV", define);

}  // namespace
}  // namespace face::cli::export_protocol_command
