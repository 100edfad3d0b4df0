#include "evaluation/report/provenance.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "methods/registry.h"
#include "support/options.h"

namespace face::report {
namespace {

// Users may have edited the record, so anything but an object of objects counts as nothing.
std::vector<Json> by_fold(std::string_view text) {
  std::vector<Json> folds;
  try {
    for (const Json& fold : parse_json(text, "the record")) {
      if (fold.is_object()) folds.push_back(fold);
    }
  } catch (const Error&) {
    return {};
  }
  return folds;
}

std::string common_options(const std::vector<Json>& folds) {
  if (folds.empty()) return "";
  Json common = Json::object();
  for (const auto& item : folds.front().items()) {
    const auto agrees = [&](const Json& fold) {
      return fold.value(item.key(), Json()) == item.value();
    };
    if (item.key() != "learnt" && item.key() != "pairs" && !item.value().is_null() &&
        std::ranges::all_of(folds, agrees))
      common[item.key()] = item.value();
  }
  return dump_json(common);
}

std::string options_in_words(const std::string& method, const std::string& options) {
  if (options.empty()) return "options unknown";
  Json unusual = Json::parse(options);
  if (std::ranges::contains(methods::method_names(), method)) {
    for (const methods::Setting& setting : methods::find_method(method).settings) {
      const std::string name(setting.name);
      const Json usual = setting.implied != nullptr ? Json(setting.implied({}))
                                                    : Json::parse(setting.fixed, nullptr, false);
      if (unusual.value(name, Json()) == usual) unusual.erase(name);
    }
  }
  return unusual.empty() ? "default options" : "default options but for " + dump_json(unusual);
}

std::optional<int64_t> most_of(const std::vector<Json>& folds, const char* key) {
  std::optional<int64_t> most;
  for (const Json& fold : folds) {
    if (fold.contains(key) && fold[key].is_number_integer())
      most = std::max(most.value_or(0), fold[key].get<int64_t>());
  }
  return most;
}

}  // namespace

std::string Provenance::in_words() const {
  if (method.empty()) return "";
  const std::string training = trained_images.value_or(0) == 0
                                   ? "trained on no images here"
                                   : fmt::format("trained on up to {} images of {} subjects",
                                                 *trained_images, trained_subjects.value_or(0));
  return fmt::format("{}{} on {}, {}; {}; sqlite-face {}", method,
                     model.empty() ? "" : " model " + model, protocol, training,
                     options_in_words(method, options), version);
}

std::string Provenance::overlap_in_words() const {
  if (shared_subjects.value_or(0) == 0 && shared_photos.value_or(0) == 0) return "";
  return fmt::format("{} tested subjects and {} tested photos were also learnt from",
                     shared_subjects.value_or(0), shared_photos.value_or(0));
}

Provenance provenance_of(store::Database& database, const std::string& run) {
  store::Statement row = database.query(
      "SELECT coalesce(protocol, (SELECT max(known.name) FROM main.face_protocols AS known"
      "   WHERE substr(?1, 1, length(known.name) + 1) = known.name || '/')),"
      " method, model, version, options, trained_on, shared_subjects, shared_photos"
      " FROM (SELECT 1) LEFT JOIN main.face_runs ON name = ?1",
      run);
  row.step();
  const auto count = [&](int column) {
    return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
  };
  const std::vector<Json> trained = by_fold(row.text(5));
  return {row.string(0),
          row.string(1),
          row.string(2),
          row.string(3),
          common_options(by_fold(row.text(4))),
          most_of(trained, "subjects"),
          most_of(trained, "images"),
          count(6),
          count(7)};
}

}  // namespace face::report
