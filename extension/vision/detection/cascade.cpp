// Detection with the Haar cascades that OpenCV packages: a box, then an eye in each half of it.
#include <algorithm>
#include <ranges>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "support/error.h"
#include "vision/detection/search.h"
#include "vision/head.h"
#include "vision/mat.h"
#include "vision/pool.h"

namespace face::vision {
namespace {

constexpr char face_cascade[] =
#include "frontalface_alt2.inc"
    ;
constexpr char profile_cascade[] =
#include "profileface.inc"
    ;
constexpr char eye_cascade[] =
#include "eye.inc"
    ;
constexpr char narrow_eye_cascade[] =
#include "lefteye_2splits.inc"
    ;

// A face's box is drawn at this size, and the eyes are sought in these parts of it.
constexpr int face_size = 144;
const cv::Rect left_eye_area(12, 26, 66, 60);
const cv::Rect right_eye_area(66, 26, 66, 60);

constexpr int head_size = 64;
constexpr double turned_eye_distance = 0.345;  // of the box's width; 0.39 is a frontal face's mean
constexpr double turned_yaw = 40;

// From a square view of `size` pixels to the photo, of which it shows `side` pixels.
Similarity view_of(Complex centre, double side, int size) {
  const double step = side / size;
  return {step, centre - step * Complex(1, 1) * ((size - 1) / 2.0)};
}

struct Hit {
  Box box;
  int votes = 0;  // how many overlapping windows agreed
};

class Cascade {
 public:
  explicit Cascade(const char* xml) : copies_([xml] { return load(xml); }) {}

  // Most votes first.
  std::vector<Hit> find(const cv::Mat& colour, int least_votes) const {
    return copies_.use([&](cv::CascadeClassifier& classifier) {
      std::vector<cv::Rect> boxes;
      std::vector<int> votes;
      on_this_thread([&] { classifier.detectMultiScale(colour, boxes, votes, 1.1, least_votes); });
      std::vector<Hit> hits;
      for (size_t i = 0; i < boxes.size(); ++i) {
        const cv::Rect2d box = boxes[i];
        const Complex centre(box.x + (box.width - 1) / 2, box.y + (box.height - 1) / 2);
        hits.push_back({{centre, box.width, box.height}, votes[i]});
      }
      std::ranges::sort(hits, std::greater(), [](const Hit& hit) {
        return std::tuple(hit.votes, hit.box.centre.real(), hit.box.centre.imag());
      });
      return hits;
    });
  }

 private:
  static cv::CascadeClassifier load(const char* xml) {
    const cv::FileStorage storage(xml, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    cv::CascadeClassifier classifier;
    if (!classifier.read(storage.getFirstTopLevelNode())) {
      throw Error("OpenCV cannot read its cascades; store a detector with `sqlite-face init DB`");
    }
    return classifier;
  }

  Pool<cv::CascadeClassifier> copies_;
};

class CascadeDetector : public SearchingDetector {
 public:
  std::string_view name() const override { return "cascade"; }
  bool sees_nose() const override { return false; }

 private:
  double smallest_face() const override { return 24; }

  std::vector<Box> propose(const cv::Mat& view) const override {
    const std::vector<Hit> hits = faces_.find(view, 3);
    return hits | std::views::transform(&Hit::box) | std::ranges::to<std::vector>();
  }

  std::optional<Detection> confirm(Photo& photo, const Box& box) const override {
    const Similarity to_photo = view_of(box.centre, box.height, face_size);
    const cv::Mat face(face_size, face_size, CV_8UC3);
    photo.draw(to_photo, face);
    const std::optional<Hit> left = find_eye(face, left_eye_area);
    const std::optional<Hit> right = left ? find_eye(face, right_eye_area) : std::nullopt;
    if (!right) return std::nullopt;

    const Complex between = right->box.centre - left->box.centre;
    if (between.real() < 0.25 * face_size || std::abs(std::arg(between)) > 0.4) return std::nullopt;
    Landmarks landmarks = {{"left_eye", to_point(to_photo(left->box.centre))},
                           {"right_eye", to_point(to_photo(right->box.centre))}};
    landmarks.merge(missing_landmarks(landmarks, {.yaw = yaw_of(photo, box, between)}));
    const double votes = left->votes + right->votes;
    return make_detection(box, std::move(landmarks), votes / (votes + 4));
  }

  // The frontal cascade also finds heads turned by 45 degrees. Their eyes are close together, and
  // the profile cascade, which knows only faces that look to the left, tells which way they turn.
  double yaw_of(Photo& photo, const Box& box, Complex between_eyes) const {
    if (std::abs(between_eyes) > turned_eye_distance * face_size) return 0;
    const cv::Mat head(head_size, head_size, CV_8UC3);
    photo.draw(view_of(box.centre, 1.6 * box.height, head_size), head);
    const auto votes = [&] {
      const std::vector<Hit> hits = profiles_.find(head, 1);
      return hits.empty() ? 0 : hits.front().votes;
    };
    const int leftward = votes();
    cv::flip(head, head, 1);
    const int rightward = votes();
    if (std::max(leftward, rightward) < 2 * std::min(leftward, rightward) + 4) return 0;
    return leftward > rightward ? -turned_yaw : turned_yaw;
  }

  std::optional<Hit> find_eye(const cv::Mat& face, const cv::Rect& area) const {
    for (const Cascade* cascade : {&eyes_, &narrow_eyes_}) {
      std::vector<Hit> hits = cascade->find(face(area), 1);
      if (hits.empty()) continue;
      hits.front().box.centre += Complex(area.x, area.y);
      return hits.front();
    }
    return std::nullopt;
  }

  Cascade faces_{face_cascade};
  Cascade profiles_{profile_cascade};
  Cascade eyes_{eye_cascade};
  Cascade narrow_eyes_{narrow_eye_cascade};
};

}  // namespace

std::shared_ptr<const Detector> cascade_detector() { return std::make_shared<CascadeDetector>(); }

}  // namespace face::vision
