#include "loader/formats/manifest.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "loader/formats/attribute_columns.h"
#include "loader/text/rows.h"
#include "store/images/vectors.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

struct LandmarkColumns {
  std::string name;
  size_t x;
  size_t y;
};

struct ManifestColumns {
  size_t path;
  size_t subject;
  std::optional<size_t> pose, yaw, pitch, face_number, vector;
  std::vector<LandmarkColumns> landmarks;
  std::vector<size_t> attributes;
};

void find_landmark(const Rows& rows, const std::string& name, ManifestColumns& columns,
                   std::set<size_t>& taken) {
  const auto x = rows.column(name + "_x");
  const auto y = rows.column(name + "_y");
  if (x && y && taken.insert(*x).second) {
    taken.insert(*y);
    columns.landmarks.push_back({name, *x, *y});
  }
}

ManifestColumns find_columns(Rows& rows) {
  rows.require_header({"path", "subject"});
  std::set<size_t> taken;
  const auto take = [&](std::string_view name) {
    const auto column = rows.column(name);
    if (column) taken.insert(*column);
    return column;
  };
  ManifestColumns columns{*take("path"), *take("subject"), take("pose"),
                          take("yaw"),   take("pitch"),    take("face_number")};
  columns.vector = take(rows.column("vector") ? "vector" : "embedding");

  for (const std::string_view standard : vision::standard_landmarks) {
    const std::string name(standard);
    if (rows.column(name + "_x").has_value() != rows.column(name + "_y").has_value()) {
      rows.fail("the columns {0}_x and {0}_y must come together", name);
    }
    find_landmark(rows, name, columns, taken);
  }
  for (const std::string& name : rows.columns()) {
    if (name.ends_with("_x")) find_landmark(rows, name.substr(0, name.size() - 2), columns, taken);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!taken.contains(i) && !rows.columns()[i].empty()) columns.attributes.push_back(i);
  }
  return columns;
}

std::optional<double> read_bounded(Rows& rows, std::optional<size_t> column, double low,
                                   double high) {
  const auto value = column ? rows.finite_or_missing(*column) : std::nullopt;
  if (value && (*value < low || *value > high)) {
    rows.fail("{} is {}; expected {} to {}", rows.columns()[*column], *value, low, high);
  }
  return value;
}

vision::Pose read_pose(Rows& rows, const ManifestColumns& columns) {
  vision::Pose pose;
  if (columns.pose && !is_missing(rows[*columns.pose])) pose.name = rows[*columns.pose];
  const auto yaw = read_bounded(rows, columns.yaw, -180, 180);
  const auto pitch = read_bounded(rows, columns.pitch, -90, 90);
  if (pitch.value_or(0) != 0 && !yaw) rows.fail("a pitch is given without a yaw");
  if (yaw) pose.angles = {*yaw, pitch.value_or(0)};
  return pose;
}

vision::Landmarks read_landmarks(Rows& rows, const ManifestColumns& columns) {
  constexpr double farthest = 1e6;
  vision::Landmarks landmarks;
  for (const LandmarkColumns& point : columns.landmarks) {
    const auto x = read_bounded(rows, point.x, -farthest, farthest);
    const auto y = read_bounded(rows, point.y, -farthest, farthest);
    if (x.has_value() != y.has_value()) rows.fail("{} has only one of x and y", point.name);
    if (x) landmarks[point.name] = {*x, *y};
  }
  return landmarks;
}

std::vector<float> read_vector(const Rows& rows, const ManifestColumns& columns) {
  if (!columns.vector || is_missing(rows[*columns.vector])) return {};
  try {
    std::vector<float> vector = store::vector_in_text(rows[*columns.vector]);
    store::check_vector(vector);
    return vector;
  } catch (const Error& error) {
    rows.fail("column {}: {}", rows.columns()[*columns.vector], error.what());
  }
}

// A Mac takes a letter and its accent as one character or two, and other systems do not.
std::string as_on_disk(const std::filesystem::path& root, std::string_view cell) {
  std::string path = image_name({}, cell);
  if (is_plain_name(path)) return path;
  std::error_code unknown;
  for (const std::string& spelling : {path, normal_name(path), decomposed(path)}) {
    if (exists(root / spelling, unknown)) return spelling;
  }
  return path;
}

ListedImage read_image(Rows& rows, const ManifestColumns& columns, std::string_view dataset,
                       const std::filesystem::path& root) {
  const std::string path = as_on_disk(root, rows.filled(columns.path));
  ListedImage image{{.name = image_name(dataset, path),
                     .subject = prefixed(dataset, rows.filled(columns.subject)),
                     .pose = read_pose(rows, columns),
                     .landmarks = read_landmarks(rows, columns),
                     .vector = read_vector(rows, columns)},
                    {},
                    root / path};
  image.origin = rows.where();
  if (const auto number = read_bounded(rows, columns.face_number, 1, 1000)) {
    if (*number != std::floor(*number))
      rows.fail("face_number is {}; expected a whole number", *number);
    image.face = static_cast<int>(*number);
  }
  for (const size_t column : columns.attributes) {
    if (!rows[column].empty()) image.attributes[rows.columns()[column]] = std::string(rows[column]);
  }
  return image;
}

}  // namespace

Dataset read_manifest(const std::filesystem::path& file, std::string_view dataset,
                      const std::filesystem::path& root) {
  Rows rows(file);
  const ManifestColumns columns = find_columns(rows);
  Dataset result;
  std::map<std::string, std::pair<size_t, std::string>>
      listed;  // line and cells' fingerprint, by name
  while (rows.next()) {
    ListedImage image =
        read_image(rows, columns, dataset, root.empty() ? file.parent_path() : root);
    const std::string cells = fingerprint(bytes_of(fmt::to_string(fmt::join(rows.cells(), "\t"))));
    const auto [earlier, is_new] = listed.emplace(image.name, std::pair(rows.line(), cells));
    if (is_new) {
      result.images.push_back(std::move(image));
    } else if (earlier->second.second != cells) {
      rows.fail("{} is also on line {}, with other values", quote(rows[columns.path]),
                earlier->second.first);
    }
  }
  if (result.images.empty()) throw Error("{}: no rows follow the header", file.string());

  settle_attributes(result, rows.delimiter() != Delimiter::comma);
  return result;
}

std::string image_name(std::string_view dataset, std::string_view path) {
  std::string name(path);
  std::ranges::replace(name, '\\', '/');
  return prefixed(dataset, name);
}

}  // namespace face::loader
