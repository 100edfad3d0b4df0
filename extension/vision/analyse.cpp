// What the caller gave always stands. The detector supplies the rest, or else a generic head does.
#include "vision/analyse.h"

#include <algorithm>

#include "vision/decode.h"
#include "vision/head.h"
#include "vision/photo.h"
#include "vision/similarity.h"

namespace face::vision {
namespace {

// A face with at least this share of the largest one's area might be the one that is meant.
constexpr double rival_area = 1.0 / 3;

bool has_eyes(const Landmarks& landmarks) {
  return landmarks.contains("left_eye") && landmarks.contains("right_eye");
}

std::optional<Detection> numbered_face(const std::vector<Detection>& faces, int number) {
  if (faces.empty()) return std::nullopt;
  require_face_number(number, faces.size());
  return faces[number - 1];
}

std::optional<Detection> main_face(const std::vector<Detection>& faces) {
  if (faces.empty()) return std::nullopt;
  const auto rivals = std::ranges::count_if(
      faces, [&](const Detection& face) { return face.area() >= rival_area * faces[0].area(); });
  if (rivals > 1) {
    throw SeveralFaces(
        "the photo has {} faces of similar size; crop it, or pick one with the option \"face\" of "
        "face_add or face_decide (1 is the largest, as face_detect lists them)",
        rivals);
  }
  return faces[0];
}

std::optional<Detection> face_around(const std::vector<Detection>& faces, const Landmarks& given) {
  std::vector<Complex> points;
  for (const auto& [name, point] : given) points.push_back(to_complex(point));
  const Complex centre = centroid(points);
  const auto distance = [&](const Detection& face) {  // 1 at the edge of the box
    return std::max(std::abs(2 * (centre.real() - face.x) / face.width - 1),
                    std::abs(2 * (centre.imag() - face.y) / face.height - 1));
  };
  const auto nearest = std::ranges::min_element(faces, {}, distance);
  if (nearest == faces.end() || distance(*nearest) > 1.1) return std::nullopt;
  return *nearest;
}

std::optional<Detection> intended_face(Photo& photo, const Given& given, const Detector& detector) {
  if (!given.landmarks.empty()) {
    const auto face = face_around(detector.detect_prominent(photo), given.landmarks);
    return face ? face : face_around(detector.detect(photo), given.landmarks);
  }
  if (given.face) return numbered_face(detector.detect(photo), *given.face);
  return main_face(detector.detect_prominent(photo));
}

// Sets all but the photo's size.
Analysis from_given_points(const Given& given) {
  Analysis analysis{.angles = given.angles};
  const std::optional<HeadPose> pose = given.angles ? std::nullopt : estimate_pose(given.landmarks);
  if (pose) analysis.angles = pose->angles;
  if (has_face(given.landmarks)) return analysis;
  // The eyes alone say nothing of the pose, and are marked on faces that look at the camera.
  const Angles angles = analysis.angles.value_or(Angles{});
  analysis.found = missing_landmarks(given.landmarks, angles);
  if (!analysis.found.empty()) {
    analysis.source = "completed";
    analysis.angles = angles;
  }
  return analysis;
}

// Likewise.
Analysis from_detection(const Detection& face, const Given& given, std::string_view source) {
  Analysis analysis{.found = face.landmarks,
                    .source = std::string(source),
                    .angles = given.angles.value_or(face.angles),
                    .box = {{face.x, face.y, face.width, face.height}}};
  std::erase_if(analysis.found,
                [&](const auto& point) { return given.landmarks.contains(point.first); });
  return analysis;
}

Analysis with_size(Analysis analysis, cv::Size size) {
  analysis.width = size.width;
  analysis.height = size.height;
  return analysis;
}

Analysis from_search(Photo& photo, const Given& given, const Detector& detector) {
  std::optional<Detection> face;
  try {
    face = intended_face(photo, given, detector);
  } catch (const SeveralFaces&) {
    if (given.if_unclear == IfUnclear::refuse) throw;
    const Point middle{(photo.size().width - 1) / 2.0, (photo.size().height - 1) / 2.0};
    if (given.if_unclear == IfUnclear::take_middle)
      face = intended_face(photo, {{{"", middle}}}, detector);
    if (!face) return {.is_unclear = true};
  }
  return face ? from_detection(*face, given, detector.name()) : from_given_points(given);
}

}  // namespace

void require_face_number(int number, size_t count) {
  if (number < 1 || static_cast<size_t>(number) > count) {
    throw SeveralFaces("face {} was asked for; expected 1 to {}, the number of faces in the photo",
                       number, count);
  }
}

Analysis analyse(ByteView file, const Given& given, const Detector& detector) {
  const bool points_suffice =
      has_face(given.landmarks) || (has_eyes(given.landmarks) && !detector.sees_nose());
  std::optional<Photo> photo;
  Analysis analysis;
  if (points_suffice && !given.chip_parts.colour) {
    const auto [pixels, step] = decode_preview(file, Channels::grey, 1);
    analysis = with_size(from_given_points(given), cv::Size(pixels.width, pixels.height) * step);
  } else {
    const cv::Size size = photo.emplace(file).size();
    analysis = with_size(
        points_suffice ? from_given_points(given) : from_search(*photo, given, detector), size);
  }
  Landmarks all = given.landmarks;
  all.insert_range(analysis.found);
  if (has_face(all) && (given.chip_parts.grey || given.chip_parts.colour)) {
    analysis.chip = cut_chip(file, all, given.chip_parts, photo ? &*photo : nullptr);
  }
  return analysis;
}

std::vector<Analysis> analyse_all(ByteView file, ChipParts parts, const Detector& detector,
                                  int min_size) {
  Photo photo(file);
  std::vector<Analysis> all;
  for (const Detection& face : detector.detect(photo)) {
    Analysis& analysis =
        all.emplace_back(with_size(from_detection(face, {}, detector.name()), photo.size()));
    if ((parts.grey || parts.colour) && !analysis.is_smaller_than(min_size)) {
      analysis.chip = cut_chip(file, analysis.found, parts, &photo);
    }
  }
  return all;
}

}  // namespace face::vision
