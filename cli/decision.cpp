#include "cli/decision.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/options.h"
#include "vision/decode.h"

namespace face::cli {

void add_decision_options(CLI::App& app, DecisionOptions& options) {
  app.add_option("--model", options.model, "The model to use (default: the only or default one)");
  CLI::Option* rate = app.add_option(
      "--fmr", options.rate, "The chance that a stranger matches, as a fraction (default: 0.01)");
  app.add_option("--threshold", options.threshold, "Match from this score up")->excludes(rate);
  app.add_option("--face", options.face, "Which of the probe's faces: 1 is the largest");
}

std::string DecisionOptions::json() const {
  Json options = Json::object();
  const auto add = [&](const char* name, const auto& value) {
    if (value) options[name] = *value;
  };
  add("model", model);
  add("fmr", rate);
  add("threshold", threshold);
  add("face", face);
  add("subject", subject);
  add("k", k);
  return dump_json(options);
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

store::Statement identify(store::Database& database, std::string_view columns,
                          const std::string& gallery, const NamedFace& probe,
                          const DecisionOptions& options) {
  store::Statement rows =
      database.prepare(fmt::format("SELECT {} FROM face_identify(?, ?, ?)", columns));
  probe.bind_to(rows.bind(gallery));
  rows.bind_more(options.json());
  return rows;
}

Verdicts::Verdicts(std::vector<std::string> columns, Format format)
    : columns_(std::move(columns)), format_(format) {}

void Verdicts::add(store::Statement& rows, const Row& start) {
  const auto place = [&](std::string_view name) {
    return static_cast<int>(std::ranges::find(columns_, name) - columns_.begin() -
                            std::ssize(start));
  };
  bool matches = false;
  std::string undecided;
  while (rows.step()) {
    Row& row = rows_.emplace_back(start);
    for (int i = 0; i < rows.columns(); ++i) row.push_back(cell_at(rows, i, format_));
    const std::string outcome = rows.string(place("outcome"));
    // Programs also find it under `decision`, which is empty where there is none.
    if (format_ != Format::aligned) row.push_back(outcome == "undecided" ? Cell() : Cell(outcome));
    matches = matches || outcome == "match";
    if (outcome == "undecided") undecided = rows.string(place("reason"));
  }
  all_match_ = all_match_ && matches;
  if (matches || undecided.empty()) return;
  const std::string probe =
      start.empty() ? "" : printable(std::get<std::string>(start.front())) + ": ";
  add_fault(fmt::format("{}undecided: {}", probe, undecided));
}

void Verdicts::finish() {
  if (!rows_.empty()) {
    if (format_ != Format::aligned) columns_.emplace_back("decision");
    TablePrinter table(columns_, format_);
    for (Row& row : rows_) table.add(std::move(row));
    table.finish();
  }
  if (!faults_.empty()) throw Error("{}", fmt::join(faults_, "\nsqlite-face: "));
  if (!all_match_) throw NoMatch();
}

}  // namespace face::cli
