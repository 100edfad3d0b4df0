#include "loader/writer/attributes.h"

#include <unordered_set>

#include <nlohmann/json.hpp>

#include "store/images/subjects.h"
#include "support/options.h"

namespace face::loader {
namespace {

Json as_json(const Attribute& attribute) {
  return std::visit([](const auto& value) { return Json(value); }, attribute);
}

Json parse_object(std::string_view text, std::string_view owner) {
  constexpr int deepest = 64;  // writing JSON recurses
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest)
      throw Error("{} has stored attributes over {} levels deep", owner, deepest);
    return true;
  };
  Json object = Json::parse(text, limit_depth, false);
  if (!object.is_object()) {
    throw Error("{} has the stored attributes {}; expected a JSON object", owner, quote(text));
  }
  return object;
}

}  // namespace

std::string to_json(const Attributes& attributes) {
  Json object = Json::object();
  for (const auto& [key, value] : attributes) object[key] = as_json(value);
  return dump_json(object);
}

std::optional<std::string> merge_attributes(std::string_view stored, const Attributes& attributes,
                                            std::string_view owner, Faults& faults) {
  Json object = parse_object(stored, owner);
  const std::string before = dump_json(object);
  for (const auto& [key, attribute] : attributes) {
    const Json value = as_json(attribute);
    const auto old = object.find(key);
    if (old == object.end() ||
        (*old != value && dump_json(*old) != dump_json(value) &&
         faults.resolve_conflict(owner, fmt::format("{} is {}, but is stored as {}", quote(key),
                                                    dump_json(value), dump_json(*old))))) {
      object[key] = value;
    }
  }
  std::string after = dump_json(object);
  return after == before ? std::nullopt : std::optional(std::move(after));
}

SubjectChanges plan_subjects(store::Database& database, const Dataset& dataset, Faults& faults) {
  std::unordered_set<std::string_view> imported;
  for (const ListedImage& image : dataset.images) imported.insert(image.name);

  SubjectChanges changes;
  for (auto [name, attributes] : dataset.subjects) {
    const std::string subject = store::subject_named(database, name);
    const std::string owner = "subject " + quote(subject);
    const auto rows =
        database.strings("SELECT attributes FROM main.face_subjects WHERE name = ?", subject);
    // Another spelling of the name may have brought some already.
    const auto changed = changes.find(subject);
    Json stored = parse_object(changed != changes.end() ? changed->second
                               : rows.empty()           ? "{}"
                                                        : rows.front(),
                               owner);

    // A column such as `session` can be constant in each of two manifests. Once a subject's images
    // disagree, it turns out to describe them and not the person.
    bool withdrawn = false;
    for (auto images = database.query(
             "SELECT name, attributes FROM main.face_images WHERE subject = ?", subject);
         images.step();) {
      if (imported.contains(images.text(0))) continue;
      const Json earlier = parse_object(images.text(1), "image " + quote(images.text(0)));
      for (const auto& item : earlier.items()) {
        const auto ours = attributes.find(item.key());
        if (ours == attributes.end() || as_json(ours->second) == item.value()) continue;
        attributes.erase(ours);
        withdrawn = stored.erase(item.key()) > 0 || withdrawn;
      }
    }
    const auto merged = merge_attributes(dump_json(stored), attributes, owner, faults);
    if (merged || withdrawn) changes[subject] = merged.value_or(dump_json(stored));
  }
  return changes;
}

}  // namespace face::loader
