// PIE as it circulates in MATLAB files: `fea` has a square grey crop per row, and `gnd` its person.
#include <algorithm>
#include <cmath>

#include "loader/datasets/pie.h"
#include "loader/formats/mat_file.h"
#include "loader/formats/pattern.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

// Pose05_64x64, PIE05 or PIE_32x32. The group is the camera.
std::optional<std::vector<std::string>> parse_name(const File& file) {
  static const Regex name(R"((?:pose|pie)(\d\d)?(?:_\d+x\d+)?)");
  return file.extension == ".mat" ? name.match(file.stem) : std::nullopt;
}

MatMatrix require_matrix(const File& file, const std::string& variable) {
  std::optional<MatMatrix> matrix = read_mat_matrix(file.path, variable);
  if (!matrix) throw Error("{}: no variable is named {}", file.path.string(), variable);
  const auto in_range = [](float value) { return value >= 0 && value <= 255; };
  if (!std::ranges::all_of(matrix->values, in_range)) {
    throw Error("{}: {} has values outside 0 to 255", file.path.string(), variable);
  }
  return std::move(*matrix);
}

// MATLAB flattens an image column by column, but some copies went through other tools. A mean face
// is far more alike left and right than top and bottom, so a clear difference overrules the rule.
bool seems_row_by_row(const MatMatrix& crops, size_t side) {
  std::vector<double> sum(crops.columns);
  for (size_t i = 0; i < crops.values.size(); ++i) sum[i / crops.rows] += crops.values[i];
  double within_runs = 0, between_runs = 0;
  for (size_t run = 0; run < side; ++run) {
    for (size_t i = 0; i < side; ++i) {
      within_runs += std::abs(sum[run * side + i] - sum[run * side + side - 1 - i]);
      between_runs += std::abs(sum[run * side + i] - sum[(side - 1 - run) * side + i]);
    }
  }
  return 1.5 * within_runs < between_runs;
}

vision::Pixels crop_pixels(const MatMatrix& crops, size_t row, size_t side, bool row_by_row,
                           float gain) {
  vision::Pixels pixels{static_cast<int>(side), static_cast<int>(side), 1};
  for (size_t y = 0; y < side; ++y) {
    for (size_t x = 0; x < side; ++x) {
      pixels.data.push_back(
          std::lround(gain * crops.at(row, row_by_row ? y * side + x : x * side + y)));
    }
  }
  return pixels;
}

// The crops are aligned already, and too tight for a detector. Giving all of them the same points
// keeps that alignment.
vision::Landmarks nominal_landmarks(double side) {
  return {{"left_eye", {0.25 * side - 0.5, 0.25 * side - 0.5}},
          {"right_eye", {0.75 * side - 0.5, 0.25 * side - 0.5}},
          {"nose_tip", {0.5 * side - 0.5, 0.55 * side - 0.5}}};
}

}  // namespace

bool is_pie_crops(const File& file) { return parse_name(file).has_value(); }

void add_pie_crops(Dataset& dataset, const File& file, std::string_view pixel_order) {
  dataset.files_read.insert(file.path);
  const MatMatrix crops = require_matrix(file, "fea");
  const MatMatrix people = require_matrix(file, "gnd");
  const std::optional<MatMatrix> is_test = read_mat_matrix(file.path, "isTest");
  const auto side = static_cast<size_t>(std::lround(std::sqrt(crops.columns)));
  if (side * side != crops.columns || people.values.size() != crops.rows ||
      (is_test && is_test->values.size() != crops.rows)) {
    throw Error(
        "{}: fea is {} x {}; expected a square image per row, and as many rows in gnd and isTest",
        file.path.string(), crops.rows, crops.columns);
  }
  const bool row_by_row =
      pixel_order.empty() ? seems_row_by_row(crops, side) : pixel_order == "rows";
  const float gain = std::ranges::max(crops.values) <= 1 ? 255 : 1;
  const std::string camera = parse_name(file).value().front();
  const auto pose = camera.empty() ? std::nullopt : pie_camera(std::stoi(camera));

  for (size_t row = 0; row < crops.rows; ++row) {
    ListedImage& image = dataset.images.emplace_back(
        ListedImage{{.name = fmt::format("pie-mat/{}/{:05}", file.stem, row + 1),
                     .subject = fmt::format("pie-mat/{:02}", people.values[row]),
                     .pose = pose.value_or(vision::Pose{"mixed"}),
                     .landmarks = nominal_landmarks(static_cast<double>(side))},
                    {},
                    {},
                    [pixels = crop_pixels(crops, row, side, row_by_row, gain)] {
                      return vision::encode_png(pixels);
                    }});
    if (is_test) image.attributes["is_test"] = int64_t{is_test->values[row] != 0};
  }
  dataset.notes.push_back(
      fmt::format("{} holds {} crops of {} x {}, read by {} (see --pixel-order); their landmarks "
                  "are nominal, and "
                  "`sqlite-face split` makes a protocol of them",
                  file.relative, crops.rows, side, side, row_by_row ? "rows" : "columns"));
}

}  // namespace face::loader
