#include "evaluation/report/attributes.h"

namespace face::report {
namespace {

// Owners without attributes are set aside first, so that a run is read only if some have them.
constexpr std::string_view attributes_sql = R"(
  WITH trials AS NOT MATERIALIZED (SELECT * FROM main.face_scores WHERE run = ?1 AND split = ?2),
  owners AS (
    SELECT 0 AS is_image, name AS owner, name AS subject, attributes FROM main.face_subjects
    WHERE CASE WHEN attributes <> '{}' THEN
      name IN (SELECT probe_subject FROM trials UNION SELECT gallery_subject FROM trials) END
    UNION ALL
    SELECT 1, id, subject, attributes FROM main.face_images
    WHERE CASE WHEN attributes <> '{}' THEN id IN (SELECT probe_id FROM trials) END)
  SELECT key, is_image, owner, subject, iif(type IN ('true', 'false'), type, atom),
         type IN ('integer', 'real')
  FROM owners, json_each(iif(json_valid(attributes), attributes, '{}'))
  WHERE typeof(key) = 'text' AND atom <> '' ORDER BY key, is_image)";

}  // namespace

std::vector<AttributeValues> read_attributes(store::Database& database, const std::string& run,
                                             const std::string& split) {
  std::vector<AttributeValues> attributes;
  for (auto row = database.query(attributes_sql, run, split); row.step();) {
    const bool is_image = row.integer(1) != 0;
    if (attributes.empty() || attributes.back().name != row.text(0)) {
      attributes.push_back({row.string(0), is_image});
    }
    AttributeValues& attribute = attributes.back();
    if (attribute.of_images != is_image) continue;
    attribute.values[row.string(2)] = row.text(4);
    if (is_image) attribute.subjects[row.string(2)] = row.text(3);
    attribute.is_numeric = attribute.is_numeric && row.integer(5) != 0;
  }
  return attributes;
}

}  // namespace face::report
