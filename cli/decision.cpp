#include "cli/decision.h"

#include <ranges>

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

store::Deciding DecisionOptions::deciding() const {
  Json options = Json::object();
  const auto add = [&](const char* name, const auto& value) {
    if (value) options[name] = *value;
  };

  add("fmr", rate);
  add("threshold", threshold);
  add("face", face);
  add("subject", subject);
  add("k", k);
  return store::deciding_from(Options(options));
}

NamedFace::NamedFace(store::Database& database, const std::string& name) {
  const std::filesystem::path path = name;
  if (std::filesystem::exists(path)) {
    Bytes file = read_file(path, vision::max_photo_bytes);
    if (path.extension() == ".json") {
      value_ = store::vector_in_text(text_of(file));
    } else {
      value_ = std::move(file);
    }
    return;
  }
  const std::vector<int64_t> ids = database.integers(
      "SELECT id FROM main.face_images WHERE name = ?1"
      " UNION SELECT id FROM main.face_images WHERE id = ?1",
      name);
  if (ids.empty()) throw Error("{} is no file, and no stored image's name or id", quote(name));
  if (ids.size() > 1) throw Error("{} is one image's name and another's id", quote(name));
  value_ = ids.front();
}

store::Operand NamedFace::operand() const {
  if (const auto* file = std::get_if<Bytes>(&value_)) return ByteView(*file);
  if (const auto* id = std::get_if<int64_t>(&value_)) return *id;
  return std::get<std::vector<float>>(value_);
}

std::vector<std::vector<store::Identification>> identify(store::Session& session,
                                                         const std::string& gallery,
                                                         std::span<const NamedFace> probes,
                                                         const DecisionOptions& options) {
  std::vector<store::Operand> operands(std::from_range,
                                       probes | std::views::transform(&NamedFace::operand));
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", options.model);
  return identify(snapshot, *model, gallery, operands, options.deciding());
}

Verdicts::Verdicts(std::vector<std::string> columns, Format format)
    : columns_(std::move(columns)), format_(format) {}

void Verdicts::add_row(Row row, const store::Decision& decision) {
  const bool is_undecided = decision.outcome == store::Outcome::undecided;
  // Programs also find the outcome under `decision`, which is empty where there is none.
  if (format_ != Format::aligned)
    row.push_back(if_known(is_undecided ? "" : outcome_name(decision)));
  rows_.push_back(std::move(row));
  probe_matches_ = probe_matches_ || decision.outcome == store::Outcome::match;
  if (is_undecided) probe_undecided_ = decision.reason;
}

void Verdicts::end_probe(const std::string& name) {
  const std::string undecided = std::exchange(probe_undecided_, {});
  if (std::exchange(probe_matches_, false)) return;
  all_match_ = false;
  if (!undecided.empty())
    add_fault(
        fmt::format("{}undecided: {}", name.empty() ? "" : printable(name) + ": ", undecided));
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
