#include "cli/decision.h"

#include "support/files.h"
#include "vision/decode.h"

namespace face::cli {

void add_decision_options(CLI::App& app, DecisionOptions& options) {
  app.add_option("--model", options.model, "The model to use (default: the only or default one)");
  CLI::Option* rate = app.add_option(
      "--fmr", options.rate, "The chance that a stranger matches, as a fraction (default: 0.01)");
  app.add_option("--threshold", options.threshold, "Match from this score up")->excludes(rate);
}

NamedFace::NamedFace(store::Database& database, std::string name) : name_(std::move(name)) {
  const std::filesystem::path path = name_;
  if (std::filesystem::exists(path)) {
    Bytes file = read_file(path, vision::max_photo_bytes);
    if (path.extension() == ".json") {
      value_ = std::string(text_of(file));
    } else {
      value_ = std::move(file);
    }
    return;
  }
  const std::vector<int64_t> ids = database.integers(
      "SELECT id FROM main.face_images WHERE name = ?1"
      " UNION SELECT id FROM main.face_images WHERE id = ?1",
      name_);
  if (ids.empty()) throw Error("{} is no file, and no stored image's name or id", quote(name_));
  if (ids.size() > 1) throw Error("{} is one image's name and another's id", quote(name_));
  value_ = ids.front();
}

void NamedFace::bind_to(store::Statement& statement) const {
  std::visit([&](const auto& value) { statement.bind_more(value); }, value_);
}

store::Statement prepare_with_model(store::Database& database, fmt::format_string<const char*> sql,
                                    const std::optional<std::string>& model) {
  return database.prepare(fmt::format(sql, static_cast<const char*>(model ? ", ?" : "")));
}

void bind_model(store::Statement& statement, const std::optional<std::string>& model) {
  if (model) statement.bind_more(*model);
}

double choose_threshold(store::Database& database, const DecisionOptions& options,
                        const std::optional<std::string>& gallery) {
  if (options.threshold) return *options.threshold;
  store::Statement row =
      gallery ? prepare_with_model(database, "SELECT face_search_threshold(?, ?{})", options.model)
              : prepare_with_model(database, "SELECT face_threshold(?{})", options.model);
  if (gallery) row.bind_more(*gallery);
  bind_model(row.bind_more(options.rate), options.model);
  row.step();
  return row.real(0);
}

std::string no_face_advice(store::Database& database) {
  return database.exists("SELECT 1 FROM main.face_models WHERE kind = 'detector'")
             ? "no face was found in a pose that the model knows"
             : "no near-frontal face was found; for turned faces, run `sqlite-face init DB`";
}

}  // namespace face::cli
