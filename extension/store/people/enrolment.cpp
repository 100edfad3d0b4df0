#include "store/people/enrolment.h"

#include <algorithm>

#include <fmt/format.h>

#include "store/decisions/assess.h"
#include "store/gallery/gallery.h"
#include "store/images/intake.h"

namespace face::store {
namespace {

// The subjects of these images who have no image in the gallery yet.
std::vector<std::string> newcomers_to(Database& database, const std::string& gallery,
                                      const std::vector<int64_t>& ids) {
  return database.strings(
      "SELECT subject FROM (SELECT DISTINCT subject FROM main.face_images WHERE subject NOT NULL"
      "   AND id IN (SELECT value FROM json_each(?2))) AS arrived"
      " WHERE NOT EXISTS (SELECT 1 FROM main.face_images AS own CROSS JOIN main.face_enrolments"
      "   ON (gallery, image_id) = (?1, own.id) WHERE own.subject = arrived.subject)",
      gallery, fmt::format("[{}]", fmt::join(ids, ",")));
}

}  // namespace

Enrolment enrol_images(Session& session, const std::string& gallery, std::vector<int64_t> ids,
                       const std::optional<std::string>& model_name) {
  Database& database = session.database;
  std::erase_if(ids, [&](int64_t id) { return !has_face(database, id); });
  const std::vector<std::string> newcomers = newcomers_to(database, gallery, ids);
  for (const int64_t id : ids) enrol(database, gallery, id);
  Enrolment enrolment{ids.size()};
  if (ids.empty() || (!model_name && !default_model_in(database))) return enrolment;

  Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", model_name);
  index_gallery(snapshot, *model, gallery);
  for (const int64_t id : ids) {
    const std::string flaw = assess(snapshot, model.get(), id).flaw;
    if (!flaw.empty()) enrolment.poor_references[flaw].push_back(read_image(database, id).name);
  }
  for (auto& [flaw, names] : enrolment.poor_references) std::ranges::sort(names);
  if (model->method == "embedding" && !newcomers.empty())
    enrolment.look_alikes = find_look_alikes(snapshot, *model, gallery, newcomers);
  return enrolment;
}

}  // namespace face::store
