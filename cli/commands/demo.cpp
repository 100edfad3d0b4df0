// sqlite-face demo: the whole job on synthetic heads, so that it needs no download.
#include "cli/command.h"
#include "cli/render/runs.h"
#include "evaluation/runs.h"
#include "store/db/schema.h"
#include "store/images/intake.h"
#include "vision/decode.h"
#include "vision/render/synthetic.h"

namespace face::cli::demo_command {
namespace {

constexpr std::array yaws = {0.0, -30.0, 30.0, -60.0, 60.0};
constexpr size_t shots_per_yaw = 2;

struct Request {
  DatabaseOptions database{"demo.db"};
  size_t people = 60;
  uint32_t seed = 0;
};

// Each half of the people is the world set of one fold. The other half's first frontal shots are
// that fold's gallery, and their other photos its probes.
constexpr std::string_view setup_sql = R"(
  DELETE FROM face_protocols WHERE name = 'demo';
  INSERT INTO face_protocol_images (protocol, fold, role, image_id)
  SELECT 'demo', fold,
         CASE WHEN substr(subject, -1) % 2 = half THEN 'world'
              WHEN name GLOB '*/+0_1.png' THEN 'gallery' ELSE 'probe' END, id
  FROM face_images, (SELECT 'g1' AS fold, 0 AS half UNION SELECT 'g2', 1);

  INSERT INTO face_enrolments (gallery, image_id)
  SELECT 'demo', image_id FROM face_protocol_images
  WHERE protocol = 'demo' AND fold = 'g1' AND role = 'gallery';

  REPLACE INTO face_models (name, model, is_default)
  SELECT 'demo', face_train('patch_whole', image_id), 1 FROM face_protocol_images
  WHERE protocol = 'demo' AND fold = 'g1' AND role = 'world';)";

constexpr std::string_view suggestions = R"(
{0} holds the synthetic photos, the scores and a trained model. Open it with

  {1} sql {0}

or load face.so into any SQLite, and try:

  -- Image 1 against the same head turned, then against another head.
  SELECT verify_patch_whole(1, 3), verify_patch_whole(1, 23);
  SELECT run, pose, avg(eer(scores)) FROM face_results GROUP BY run, pose;
  SELECT rank, subject, score FROM face_search('demo', 3, 5);
)";

void add_heads(store::Session& session, const Request& request) {
  const size_t per_person = yaws.size() * shots_per_yaw;
  std::vector<Bytes> files(request.people * per_person);
  std::vector<store::Arrival> images(files.size());
  const auto render = [&](size_t i) {
    const size_t person = i / per_person + 1;
    const size_t shot = i % shots_per_yaw + 1;
    const vision::Angles angles{yaws[i % per_person / shots_per_yaw], 0};
    const vision::Portrait portrait =
        vision::render_synthetic((uint64_t{request.seed} << 32) + person, angles, shot);
    files[i] = vision::encode_png(portrait.photo);
    const std::string subject = fmt::format("synthetic/{:03}", person);
    images[i] = {{.name = fmt::format("{}/{:+}_{}.png", subject, angles.yaw, shot),
                  .subject = subject,
                  .pose = {.angles = angles},
                  .landmarks = portrait.landmarks},
                 files[i]};
  };
  session.job().for_each(files.size(), render, "rendering");
  for (const store::Added& added : store::add_images(session, images)) {
    if (!added.error.empty()) throw Error("{}", added.error);
  }
}

void run(const Request& request) {
  Connection connection(request.database, Access::any);
  store::Database& database = connection.database();
  if (store::stored_format(database) == 0 ||
      database.exists(
          "SELECT 1 FROM face_images WHERE name NOT GLOB 'synthetic/*'"
          " UNION ALL SELECT 1 FROM face_models WHERE NOT EXISTS (SELECT 1 FROM face_images)")) {
    throw Error("{} holds other data; name a new file", request.database.path);
  }
  fmt::print(
      "Rendering {} synthetic heads at {} yaws. They are not real people, and their error\n"
      "rates say nothing about real faces.\n\n",
      request.people, yaws.size());
  std::fflush(stdout);

  const store::Run scored{"demo/patch_whole", "demo", "patch_whole"};
  store::Transaction transaction(database);
  add_heads(connection.session(), request);
  database.run_script(setup_sql);
  evaluation::store_run(connection.session(), scored);
  transaction.commit();
  print_runs(connection.session(), {scored.name}, Format::aligned);
  fmt::print(suggestions, request.database.path, program_invocation_name);
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.get_option("DB")->required(false)->description("The file to make (default: demo.db)");
  app.add_option("--people", request.people, "How many heads (default: 60)")
      ->check(CLI::Range(16, 2000).description(""));
  app.add_option("--seed", request.seed, "Which population (default: 0)");
}

const Command command("demo", "Render synthetic heads, train on them and print error rates",
                      define);

}  // namespace
}  // namespace face::cli::demo_command
