#include "methods/kim_kittler/meshes.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/json_numbers.h"
#include "vision/render/head.h"
#include "vision/render/obj.h"

namespace face::methods {
namespace {

using vision::Mesh;
using vision::Position;

constexpr std::string_view landmarks_expected =
    R"(vertex numbers from 0, as in {"left_eye": [33, 133], "right_eye": [362, 263], "nose_tip": 4})"
    ", or an array with one such object for each mesh";

// A single value stands for an array of one.
std::vector<const Json*> items_of(const Json& value) {
  if (!value.is_array()) return {&value};
  std::vector<const Json*> items;
  for (const Json& item : value) items.push_back(&item);
  return items;
}

// The mean of the vertices named, such as an eye's two corners.
Position locate(const Mesh& mesh, std::string_view name, const Json& vertices) {
  if (!std::ranges::contains(vision::standard_landmarks, name)) {
    throw Error("unknown landmark {}; expected one of: {}", quote(name),
                fmt::join(vision::standard_landmarks, ", "));
  }
  if (vertices.empty()) throw Error("{} names no vertex", name);
  Position sum = Position::Zero();
  for (const Json* vertex : items_of(vertices)) {
    if (!is_whole_number(*vertex) || *vertex < 0 || *vertex >= mesh.vertices.size()) {
      throw Error("{} is at vertex {}; expected a number from 0 to {}", name, quote(vertex->dump()),
                  mesh.vertices.size() - 1);
    }
    sum += mesh.vertices[vertex->get<size_t>()];
  }
  return sum / static_cast<double>(vertices.size());
}

// A mesh that faces another way, or whose landmarks are misnumbered, would give a wrong table.
void check_orientation(const Mesh& mesh) {
  const auto at = [&](std::string_view name) {
    const auto found = mesh.landmarks.find(name);
    if (found == mesh.landmarks.end()) throw Error("mesh_landmarks lacks {}", name);
    return found->second;
  };
  const Position across = at("right_eye") - at("left_eye");
  const Position nose = at("nose_tip") - (at("left_eye") + at("right_eye")) / 2;
  const double tolerance = 0.25 * across.x();
  if (across.tail<2>().norm() >= tolerance || std::abs(nose.x()) >= tolerance || nose.y() >= 0 ||
      nose.z() <= 0) {
    throw Error(
        "its landmarks are not those of a face that looks along +z with +y up; expected left_eye "
        "at a smaller x than right_eye, and nose_tip between, below and in front of them");
  }
}

Mesh read_mesh(std::string_view obj, const Json& landmarks) {
  Mesh mesh = vision::parse_obj(obj);
  for (const auto& landmark : landmarks.items()) {
    mesh.landmarks[landmark.key()] = locate(mesh, landmark.key(), landmark.value());
  }
  check_orientation(mesh);
  return mesh;
}

}  // namespace

std::vector<Mesh> read_meshes(const Options& options) {
  if (!options.has("meshes") && !options.has("mesh_landmarks")) return {vision::build_head()};

  const auto listed = [&](std::string_view name, Json::value_t type, std::string_view expected) {
    const Json* value = options.find(name);
    auto items = value != nullptr ? items_of(*value) : std::vector<const Json*>();
    const auto fits = [&](const Json* item) { return item->type() == type; };
    if (items.empty() || !std::ranges::all_of(items, fits)) options.reject(name, expected);
    return items;
  };
  const auto texts = listed("meshes", Json::value_t::string, "an array of OBJ files' text");
  auto landmarks = listed("mesh_landmarks", Json::value_t::object, landmarks_expected);
  if (landmarks.size() == 1) landmarks.resize(texts.size(), landmarks.front());
  if (landmarks.size() != texts.size()) options.reject("mesh_landmarks", landmarks_expected);

  std::vector<Mesh> meshes;
  for (size_t i = 0; i < texts.size(); ++i) {
    try {
      meshes.push_back(read_mesh(texts[i]->get_ref<const std::string&>(), *landmarks[i]));
    } catch (const Error& error) {
      throw Error("option 'meshes', mesh {}: {}", i + 1, error.what());
    }
  }
  return meshes;
}

}  // namespace face::methods
