#include "evaluation/report/faces.h"

#include <algorithm>

#include "vision/decode.h"
#include "vision/mat.h"
#include "vision/pyramid.h"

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

struct Square {
  vision::Complex centre;
  double side;
};

// Around the landmarks, or else the whole photo.
Square face_region(store::Database& database, int64_t image, const vision::Pixels& photo) {
  auto box = database.query(
      "SELECT (min(x) + max(x)) / 2, (min(y) + max(y)) / 2, max(max(x) - min(x), max(y) - min(y)),"
      " count(*) FROM main.face_landmarks WHERE image_id = ?1"
      " AND name IN ('left_eye', 'right_eye', 'nose_tip', 'left_mouth', 'right_mouth')",
      image);
  box.step();
  if (box.integer(3) >= 3 && box.real(2) >= 1)
    return {{box.real(0), box.real(1)}, 3.2 * box.real(2)};
  return {{(photo.width - 1) / 2.0, (photo.height - 1) / 2.0},
          static_cast<double>(std::max(photo.width, photo.height))};
}

Portrait portrait(store::Database& database, std::string subject, int64_t image) {
  auto row = database.query(
      "SELECT name, photo FROM main.face_images"
      " LEFT JOIN main.face_photos ON image_id = id WHERE id = ?1",
      image);
  if (!row.step()) return {std::move(subject)};
  if (row.is_null(1)) return {std::move(subject), row.string(0)};

  const vision::Pixels photo = vision::decode(row.blob(1), vision::Channels::colour);
  const auto [centre, side] = face_region(database, image, photo);
  const vision::Pixels picture = vision::black_pixels(picture_side, picture_side, photo.channels);
  vision::Pyramid(vision::as_mat(photo))
      .draw({side / picture_side, centre - vision::Complex(side, side) / 2.0},
            vision::as_mat(picture));
  return {std::move(subject), row.string(0), vision::encode_png(picture)};
}

}  // namespace

std::vector<Mistake> worst_mistakes(store::Database& database, const std::string& run,
                                    const std::string& split, double threshold, bool genuine) {
  std::vector<Mistake> mistakes;
  for (auto row = database.query(mistakes_sql, run, split, genuine, threshold, mistakes_shown);
       row.step();) {
    mistakes.push_back({row.real(0), portrait(database, row.string(1), row.integer(2)),
                        portrait(database, row.string(3), row.integer(4))});
  }
  return mistakes;
}

}  // namespace face::report
