#include "vision/render/obj.h"

#include <algorithm>
#include <functional>
#include <sstream>

#include <tiny_obj_loader.h>

#include "support/error.h"

namespace face::vision {
namespace {

// tinyobjloader reads a number that it cannot parse, such as one with a decimal comma, as another.
void check_vertex_lines(const std::string& text) {
  std::istringstream lines(text);
  std::istringstream fields;
  fields.imbue(std::locale::classic());
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    fields.clear();
    fields.str(line + ' ');
    std::string keyword;
    if (!(fields >> keyword) || keyword != "v") continue;
    double coordinate = 0;
    if (!(fields >> coordinate >> coordinate >> coordinate) || fields.peek() == ',') {
      throw Error("line {} is {}; expected three numbers, with decimal points", number,
                  quote(line));
    }
  }
}

// Each polygon becomes a fan. The library's own triangulation trusts the vertex numbers.
void add_faces(Mesh& mesh, const tinyobj::mesh_t& faces) {
  const auto& sides = faces.num_face_vertices;
  if (std::ranges::fold_left(sides, size_t{0}, std::plus()) != faces.indices.size()) {
    throw Error("a face has over 255 corners");
  }
  for (const tinyobj::index_t& corner : faces.indices) {
    if (corner.vertex_index < 0 || corner.vertex_index >= std::ssize(mesh.vertices)) {
      throw Error("a face uses vertex {}, but there are {}", corner.vertex_index + int64_t{1},
                  mesh.vertices.size());
    }
  }
  const tinyobj::index_t* corners = faces.indices.data();
  for (const size_t count : sides) {
    for (size_t last = 2; last < count; ++last) {
      mesh.triangles.push_back(
          {corners[0].vertex_index, corners[last - 1].vertex_index, corners[last].vertex_index});
    }
    corners += count;
  }
}

}  // namespace

Mesh parse_obj(std::string_view text) {
  // Left in, a byte order mark would hide the first vertex and renumber the rest.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::string source(text);
  check_vertex_lines(source);

  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  config.vertex_color = false;
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(source, "", config)) {
    throw Error("not a valid OBJ file: {}", quote(reader.Error()));
  }

  Mesh mesh;
  const auto& coordinates = reader.GetAttrib().vertices;
  for (size_t i = 0; i < coordinates.size(); i += 3) {
    const Position& vertex =
        mesh.vertices.emplace_back(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
    if (!vertex.allFinite()) throw Error("vertex {} is too far away", mesh.vertices.size());
  }
  for (const tinyobj::shape_t& shape : reader.GetShapes()) add_faces(mesh, shape.mesh);
  if (mesh.triangles.empty()) {
    throw Error("{} has no faces; expected the text of an OBJ file", quote(text));
  }
  return mesh;
}

}  // namespace face::vision
