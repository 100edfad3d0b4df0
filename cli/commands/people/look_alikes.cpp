#include "cli/commands/people/look_alikes.h"

#include <fmt/format.h>

#include "store/people/likeness.h"

namespace face::cli {

std::vector<std::string> newcomers_to(store::Database& database, const std::string& gallery,
                                      const std::vector<int64_t>& ids) {
  return database.strings(
      "SELECT subject FROM (SELECT DISTINCT subject FROM main.face_images WHERE subject NOT NULL"
      "   AND id IN (SELECT value FROM json_each(?2))) AS arrived"
      " WHERE NOT EXISTS (SELECT 1 FROM main.face_images AS own CROSS JOIN main.face_enrolments"
      "   ON (gallery, image_id) = (?1, own.id) WHERE own.subject = arrived.subject)",
      gallery, fmt::format("[{}]", fmt::join(ids, ",")));
}

std::string look_alike_notes(store::Session& session, const std::string& gallery,
                             const std::optional<std::string>& model,
                             const std::vector<std::string>& newcomers) {
  if (newcomers.empty() || (!model && !default_model_in(session.database))) return {};
  store::Snapshot snapshot(session);
  const auto chosen = choose_model(snapshot, "", model);
  if (chosen->method != "embedding") return {};
  std::string notes;
  for (const store::Duplicate& pair : find_look_alikes(snapshot, *chosen, gallery, newcomers)) {
    notes +=
        fmt::format("{} looks like {} (likeness {:.2f}). If they are one person, `merge` them.\n",
                    quote(pair.subject), quote(pair.other), pair.score);
  }
  return notes;
}

}  // namespace face::cli
