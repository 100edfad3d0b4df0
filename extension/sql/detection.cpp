// face_detect: the faces in a photo, as rows.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/registry.h"
#include "store/db/schema.h"
#include "store/db/snapshot.h"
#include "store/models/models.h"
#include "vision/photo.h"

namespace face::sql {
namespace {

// In the form that face_add takes.
std::string json_of(const vision::Landmarks& landmarks) {
  Json points;
  for (const auto& [name, point] : landmarks) points[name] = {point.x, point.y};
  return points.dump();
}

std::unique_ptr<TableRows> rows_of(const std::vector<vision::Detection>& faces) {
  return listed_rows(faces.size(), [faces](size_t row, int column, Result result) {
    constexpr int landmarks_column = 4;
    const vision::Detection& face = faces[row];
    const std::array numbers = {face.x, face.y,          face.width,        face.height,
                                0.0,    face.angles.yaw, face.angles.pitch, face.confidence};
    column == landmarks_column ? result.set(JsonText{json_of(face.landmarks)})
                               : result.set(numbers.at(column));
  });
}

std::shared_ptr<const vision::Detector> detector_of(store::Session& session) {
  if (store::stored_format(session.database) == 0) return vision::cascade_detector();
  store::Snapshot snapshot(session);
  return store::choose_detector(snapshot);
}

}  // namespace

void add_detection_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_table(
      {.name = "face_detect",
       .columns = {"x REAL", "y REAL", "width REAL", "height REAL", "landmarks TEXT", "yaw REAL",
                   "pitch REAL", "confidence REAL"},
       .parameters = {"photo"},
       .required_parameters = 1,
       .effects = Effects::reads,
       .open = [&](const Arguments& arguments, const Arguments&) -> std::unique_ptr<TableRows> {
         if (arguments.is_null(0)) return nullptr;
         vision::Photo photo(arguments.blob(0, "photo"));
         return rows_of(detector_of(session)->detect(photo));
       }});
}

}  // namespace face::sql
