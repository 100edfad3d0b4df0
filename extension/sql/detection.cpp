// face_detect: the faces in a photo, as rows.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/registry.h"
#include "store/cache.h"
#include "store/models.h"
#include "store/schema.h"
#include "vision/photo.h"

namespace face::sql {
namespace {

// In the form that face_add takes.
std::string json_of(const vision::Landmarks& landmarks) {
  Json points;
  for (const auto& [name, point] : landmarks) points[name] = {point.x, point.y};
  return points.dump();
}

class FaceRows : public Rows {
 public:
  explicit FaceRows(std::vector<vision::Detection> faces) : faces_(std::move(faces)) {}

  bool next() override { return ++row_number_ <= faces_.size(); }

  void column(int index, Result result) const override {
    enum Column { x, y, width, height, landmarks, yaw, pitch, confidence };
    const vision::Detection& face = faces_[row_number_ - 1];
    switch (static_cast<Column>(index)) {
      case x:
        return result.set(face.x);
      case y:
        return result.set(face.y);
      case width:
        return result.set(face.width);
      case height:
        return result.set(face.height);
      case landmarks:
        return result.set(json_of(face.landmarks));
      case yaw:
        return result.set(face.angles.yaw);
      case pitch:
        return result.set(face.angles.pitch);
      case confidence:
        return result.set(face.confidence);
    }
  }

 private:
  std::vector<vision::Detection> faces_;
  size_t row_number_ = 0;
};

std::shared_ptr<const vision::Detector> detector_of(store::Session& session) {
  if (!store::has_schema(session.database)) return vision::cascade_detector();
  const store::Snapshot snapshot(session);
  return store::choose_detector(session);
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
       .open = [&](const Arguments& arguments, const Arguments&) -> std::unique_ptr<Rows> {
         if (arguments.is_null(0)) return nullptr;
         vision::Photo photo(arguments.blob(0, "photo"));
         return std::make_unique<FaceRows>(detector_of(session)->detect(photo));
       }});
}

}  // namespace face::sql
