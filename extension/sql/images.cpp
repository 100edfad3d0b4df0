// face_add, face_add_vector, face_read_vectors and face_redetect.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/images/intake.h"
#include "store/images/npy.h"

namespace face::sql {
namespace {

// An option that holds JSON. SQLite turns a nested object into text when it passes through a
// column or a subquery, so that is taken too.
Json nested(const Options& options, std::string_view name) {
  const Json* value = options.find(name);
  if (value == nullptr) return Json::object();
  return value->is_string() ? parse_json(value->get<std::string>(), name) : *value;
}

vision::Landmarks landmarks_in(const Options& options) {
  constexpr std::string_view expected = R"(an object such as {"left_eye": [x, y], ...})";
  const Json points = nested(options, "landmarks");
  if (!points.is_object()) options.reject("landmarks", expected);
  vision::Landmarks landmarks;
  for (const auto& [name, point] : points.items()) {
    if (!point.is_array() || point.size() != 2 || !point[0].is_number() || !point[1].is_number()) {
      throw Error("landmark {} is {}; expected [x, y]", quote(name), quote(point.dump()));
    }
    landmarks[name] = {point[0].get<double>(), point[1].get<double>()};
  }
  return landmarks;
}

// What photos and vectors have in common.
store::Arrival describe_image(const Arguments& arguments, const Options& options) {
  vision::Image image{.name = options.text("name").value_or(""),
                      .subject = std::string(arguments.label(0, "subject")),
                      .pose = {options.text("pose").value_or("")}};
  const auto yaw = options.number("yaw", -180, 180);
  const auto pitch = options.number("pitch", -90, 90);
  if (pitch && !yaw) options.reject("yaw", "a number, since pitch is given");
  if (yaw) image.pose.angles = {*yaw, pitch.value_or(0)};

  const Json attributes = nested(options, "attributes");
  if (!attributes.is_object()) options.reject("attributes", "a JSON object");
  return {.image = std::move(image), .attributes = attributes.dump()};
}

std::optional<size_t> stated_length(const Options& options) {
  return options.integer("dimensions", 1, store::max_vector_length);
}

void set_vector(store::Arrival& arrival, std::vector<float> vector, const Options& options) {
  store::check_vector(vector);
  const auto dimensions = stated_length(options);
  if (dimensions && *dimensions != vector.size()) {
    throw Error("the vector has the wrong length, {}; expected {}", vector.size(), *dimensions);
  }
  arrival.image.vector = std::move(vector);
  arrival.source = options.text("source").value_or("");
  arrival.any_vector_length = dimensions.has_value();
}

std::optional<int> face_number(const Options& options) {
  return options.integer("face", 1, 10'000);
}

bool redetect(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(1);
  options.allow_only({"face"});
  const int64_t id = arguments.integer(0, "image_id");
  store::redetect(session, id, face_number(options));
  return store::has_face(session.database, id);
}

int64_t add_photo(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only({"name", "pose", "yaw", "pitch", "attributes", "landmarks", "face", "vector",
                      "dimensions", "source"});
  store::Arrival arrival = describe_image(arguments, options);
  if (arguments.type(1) != Type::blob) {
    arguments.reject(1, "image", "a photo as a blob (readfile() gives NULL for a missing file)");
  }
  arrival.photo = arguments.blob(1, "image");
  if (arrival.photo.empty()) throw Error("the photo is empty");
  arrival.image.landmarks = landmarks_in(options);
  arrival.face = face_number(options);
  if (const Json* vector = options.find("vector")) {
    const std::string text = vector->is_string() ? vector->get<std::string>() : vector->dump();
    set_vector(arrival, store::vector_in_text(text), options);
  }
  return add_image(session, arrival);
}

int64_t add_vector(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only(
      {"name", "pose", "yaw", "pitch", "attributes", "dimensions", "dtype", "source"});
  store::Arrival arrival = describe_image(arguments, options);
  const store::VectorForm form{options.choice("dtype", store::vector_dtypes()),
                               stated_length(options)};
  set_vector(arrival, vector_at(arguments, 1, form), options);
  return add_image(session, arrival);
}

std::unique_ptr<TableRows> vector_rows(const Arguments& arguments, const Arguments& /*batch*/) {
  const store::NpyArray array(arguments.blob(0, "npy"));
  return listed_rows(array.rows(), [array](size_t row, int column, Result result) {
    if (column == 0) return result.set(row);
    const std::vector<float> vector = array.vector(row);
    store::check_vector(vector);
    result.set(bytes_of(vector));
  });
}

}  // namespace

void add_image_functions(const Registry& registry) {
  registry.add_scalar({"face_add", 2, 3, Effects::writes}, registry.returning(add_photo));
  registry.add_scalar({"face_add_vector", 2, 3, Effects::writes}, registry.returning(add_vector));
  registry.add_table({"face_read_vectors",
                      {"position INTEGER", "vector BLOB"},
                      {"npy"},
                      1,
                      Effects::pure,
                      vector_rows});
  registry.add_scalar({"face_redetect", 1, 2, Effects::writes}, registry.returning(redetect));
}

}  // namespace face::sql
