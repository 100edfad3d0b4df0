// A face keeps the landmarks of the first scan that finds it, so stopping early changes none.
#include "vision/detection/search.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "vision/head.h"

namespace face::vision {
namespace {

constexpr std::array scan_sizes = {160, 480, 1440};  // the photo's longer side
constexpr size_t max_proposals = 2000;               // per scan

Box box_of(const Detection& face) {
  return {{face.x + face.width / 2, face.y + face.height / 2}, face.width, face.height};
}

// Faces may touch, but neither one's centre is inside the other.
bool overlap(const Box& a, const Box& b) {
  const Complex offset = a.centre - b.centre;
  return 2 * std::abs(offset.real()) < std::max(a.width, b.width) &&
         2 * std::abs(offset.imag()) < std::max(a.height, b.height);
}

bool is_among(const std::vector<Detection>& faces, const Box& box) {
  return std::ranges::any_of(faces, [&](const auto& face) { return overlap(box_of(face), box); });
}

}  // namespace

std::optional<Detection> make_detection(const Box& box, Landmarks landmarks, double confidence) {
  const std::optional<HeadPose> pose = estimate_pose(landmarks);
  if (!pose) return std::nullopt;
  return Detection{.x = box.centre.real() - box.width / 2,
                   .y = box.centre.imag() - box.height / 2,
                   .width = box.width,
                   .height = box.height,
                   .landmarks = std::move(landmarks),
                   .angles = pose->angles,
                   .confidence = confidence};
}

std::vector<Detection> SearchingDetector::search(Photo& photo, bool every_face) const {
  const double longer_side = std::max(photo.size().width, photo.size().height);
  std::vector<Detection> faces;
  for (const int size : scan_sizes) {
    const bool first = size == scan_sizes.front();
    const double step = first ? longer_side / size : std::max(longer_side / size, 1.0);
    scan(photo, step, 0, faces);
    // A face that fills a tight crop is only recognised with some room around it.
    if (first && faces.empty()) scan(photo, 2 * step, size / 4, faces);
    std::ranges::stable_sort(faces, std::greater(), &Detection::area);

    const bool rivals_seen = !faces.empty() && faces.front().height / step >= 2 * smallest_face();
    if (step <= 1 || (rivals_seen && !every_face)) break;
  }
  return faces;
}

void SearchingDetector::scan(Photo& photo, double step, int margin,
                             std::vector<Detection>& faces) const {
  const auto padded = [&](int side) {
    const int length = std::max<int>(1, std::lround(side / step)) + 2 * margin;
    return (length + size_step - 1) / size_step * size_step;
  };
  cv::Mat view(padded(photo.size().height), padded(photo.size().width), CV_8UC3);
  const Similarity to_photo{step, Complex(1, 1) * ((0.5 - margin) * step - 0.5)};
  photo.draw(to_photo, view);

  std::vector<Box> tried;
  for (const Box& proposal : propose(view)) {
    const Box box{to_photo(proposal.centre), proposal.width * step, proposal.height * step};
    const auto overlaps_box = [&](const Box& other) { return overlap(box, other); };
    if (is_among(faces, box) || std::ranges::any_of(tried, overlaps_box)) continue;
    if (tried.size() == max_proposals) break;
    tried.push_back(box);
    std::optional<Detection> face = confirm(photo, box);
    if (face && !is_among(faces, box_of(*face))) faces.push_back(std::move(*face));
  }
}

}  // namespace face::vision
