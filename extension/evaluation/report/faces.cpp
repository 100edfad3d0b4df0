#include "evaluation/report/faces.h"

#include "store/people/photos.h"

namespace face::report {
namespace {

constexpr int mistakes_shown = 8;
constexpr int picture_side = 144;

// With min(), SQLite takes the other columns from the row that has it.
constexpr std::string_view mistakes_sql = R"(
  SELECT score, gallery_subject, coalesce(gallery_id, (
           SELECT id FROM main.face_images
           WHERE subject = gallery_subject AND id <> probe_id
           ORDER BY id NOT IN (SELECT image_id FROM main.face_protocol_images WHERE role = 'gallery'))),
         probe_subject, probe_id
  FROM (SELECT *, min(iif(genuine, score, -score)) AS merit FROM main.face_scores
        WHERE run = ?1 AND split = ?2 AND genuine = ?3 AND (score >= ?4) <> genuine
        AND probe_id IS NOT NULL
        GROUP BY min(gallery_subject, probe_subject), max(gallery_subject, probe_subject))
  ORDER BY merit LIMIT ?5)";

MistakenFace mistaken_face(store::Session& session, std::string subject, int64_t image) {
  const auto names =
      session.database.strings("SELECT name FROM main.face_images WHERE id = ?1", image);
  if (names.empty()) return {std::move(subject)};
  return {std::move(subject), names.front(),
          thumbnails_of(session, {&image, 1}, picture_side).front()};
}

}  // namespace

std::vector<Mistake> worst_mistakes(store::Session& session, const std::string& run,
                                    const std::string& split, double threshold, bool genuine) {
  std::vector<Mistake> mistakes;
  for (auto row =
           session.database.query(mistakes_sql, run, split, genuine, threshold, mistakes_shown);
       row.step();) {
    mistakes.push_back({row.real(0), mistaken_face(session, row.string(1), row.integer(2)),
                        mistaken_face(session, row.string(3), row.integer(4))});
  }
  return mistakes;
}

}  // namespace face::report
