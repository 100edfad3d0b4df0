// face_add and face_add_vector.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/intake.h"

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
store::NewImage describe_image(const Arguments& arguments, const Options& options) {
  store::NewImage image{.subject = std::string(arguments.label(0, "subject")),
                        .name = options.text("name").value_or(""),
                        .pose = {options.text("pose").value_or("")}};
  const auto yaw = options.number("yaw", -180, 180);
  const auto pitch = options.number("pitch", -90, 90);
  if (pitch && !yaw) options.reject("yaw", "a number, since pitch is given");
  if (yaw) image.pose.angles = {*yaw, pitch.value_or(0)};

  const Json attributes = nested(options, "attributes");
  if (!attributes.is_object()) options.reject("attributes", "a JSON object");
  image.attributes = attributes.dump();
  return image;
}

void set_vector(store::NewImage& image, std::vector<float> vector, const Options& options) {
  store::check_vector(vector);
  const auto dimensions = options.integer("dimensions", 1, store::max_vector_length);
  if (dimensions && static_cast<size_t>(*dimensions) != vector.size()) {
    throw Error("the vector has the wrong length, {}; expected {}", vector.size(), *dimensions);
  }
  image.vector = std::move(vector);
  image.any_vector_length = dimensions.has_value();
}

int64_t add(store::Session& session, const store::NewImage& image) {
  const store::Added added = store::add_images(session, {&image, 1}).front();
  if (!added.error.empty()) throw Error("{}", added.error);
  return added.id;
}

int64_t add_photo(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only(
      {"name", "pose", "yaw", "pitch", "attributes", "landmarks", "face", "vector", "dimensions"});
  store::NewImage image = describe_image(arguments, options);
  if (arguments.type(1) != Type::blob) {
    arguments.reject(1, "image", "a photo as a blob (readfile() gives NULL for a missing file)");
  }
  image.photo = arguments.blob(1, "image");
  if (image.photo.empty()) throw Error("the photo is empty");
  image.landmarks = landmarks_in(options);
  image.face = options.integer("face", 1, 10'000);
  if (options.has("vector")) set_vector(image, vector_in(nested(options, "vector")), options);
  return add(session, image);
}

int64_t add_vector(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(2);
  options.allow_only({"name", "pose", "yaw", "pitch", "attributes", "dimensions"});
  store::NewImage image = describe_image(arguments, options);
  set_vector(image, vector_at(arguments, 1), options);
  return add(session, image);
}

}  // namespace

void add_image_functions(const Registry& registry) {
  registry.add_scalar({"face_add", 2, 3, Effects::writes}, registry.returning(add_photo));
  registry.add_scalar({"face_add_vector", 2, 3, Effects::writes}, registry.returning(add_vector));
}

}  // namespace face::sql
