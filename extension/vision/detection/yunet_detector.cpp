// Detection with YuNet. One pass places landmarks only roughly, and its errors change with the
// face's size and its place on the grid. So each face is looked at again, upright and at a fixed
// size, in several tiles that go through the network as one image, and their guesses are averaged.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include <opencv2/core.hpp>

#include "vision/detection/yunet.h"
#include "vision/head.h"

namespace face::vision {
namespace {

constexpr double proposal_score = 0.5;
constexpr double face_score = 0.75;  // noise reaches 0.4, and clutter 0.7
constexpr double sure_score = 0.86;  // which a tilted face rarely reaches
constexpr double upright_score =
    0.905;  // a face upside down reaches 0.895, with its mouth for eyes
constexpr double voting_score = 0.3;

// Three biases, measured on half of the London set's subjects. YuNet marks the eyes below the
// pupils, by this share of the way to the mouth, and too far apart; and it draws a turned head as
// less turned than it is.
constexpr double eye_drop = 0.027;
constexpr double eye_excess = 0.02;
constexpr double yaw_gain = 1.1;

constexpr int tile_size = 96;

struct Tile {
  double reach;  // its side, in heights of the face's box
  bool mirrored;
  double drop;  // of the face below the tile's centre, in pixels
};

constexpr auto tiles =
    std::to_array<Tile>({{1.0, false, 0}, {1.0, true, 0}, {1.3, false, 4}, {1.3, true, 4}});

void add_share(Guess& sum, const Guess& guess, double share) {
  sum.box.centre += share * guess.box.centre;
  sum.box.width += share * guess.box.width;
  sum.box.height += share * guess.box.height;
  for (size_t i = 0; i < sum.points.size(); ++i) sum.points[i] += share * guess.points[i];
}

// The weighted mean of the guesses that are centred near `centre`, with the best one's score.
std::optional<Guess> vote(const std::vector<Guess>& guesses, Complex centre) {
  Guess sum;
  double total = 0;
  for (const Guess& guess : guesses) {
    if (std::abs(guess.box.centre - centre) > tile_size / 4.0) continue;
    const double weight = std::pow(guess.score, 4);
    add_share(sum, guess, weight);
    total += weight;
    sum.score = std::max(sum.score, guess.score);
  }
  if (total == 0) return std::nullopt;
  Guess mean{.score = sum.score};
  add_share(mean, sum, 1 / total);
  return mean;
}

// One tile's place in the strip that the network sees, and in the photo.
class TileView {
 public:
  TileView(size_t index, const Box& box, Complex turn)
      : tile_(tiles[index]), left_(static_cast<int>(index) * tile_size) {
    to_photo_.factor = turn * (box.height * tile_.reach / tile_size);
    to_photo_.shift = box.centre - to_photo_.factor * Complex(middle, middle + tile_.drop);
  }

  Complex centre() const { return {left_ + middle, middle + tile_.drop}; }

  void draw(Photo& photo, const cv::Mat& strip) const {
    const cv::Mat area = strip.colRange(left_, left_ + tile_size);
    photo.draw(to_photo_, area);
    if (tile_.mirrored) cv::flip(area, area, 1);
  }

  Guess in_photo(Guess guess) const {
    guess.box.centre = in_photo(guess.box.centre);
    guess.box.width *= std::abs(to_photo_.factor);
    guess.box.height *= std::abs(to_photo_.factor);
    for (Complex& point : guess.points) point = in_photo(point);
    if (tile_.mirrored) {
      std::swap(guess.points[0], guess.points[1]);
      std::swap(guess.points[3], guess.points[4]);
    }
    return guess;
  }

 private:
  static constexpr double middle = (tile_size - 1) / 2.0;

  Complex in_photo(Complex point) const {
    const double x = point.real() - left_;
    return to_photo_({tile_.mirrored ? tile_size - 1 - x : x, point.imag()});
  }

  Tile tile_;
  int left_;
  Similarity to_photo_;
};

Landmarks landmarks_of(Guess guess) {
  auto& [left_eye, right_eye, nose_tip, left_mouth, right_mouth] = guess.points;
  const Complex lift = eye_drop * (left_eye + right_eye - left_mouth - right_mouth) / 2.0;
  const Complex inward = eye_excess * (right_eye - left_eye) / 2.0;
  left_eye += lift + inward;
  right_eye += lift - inward;
  Landmarks landmarks;
  for (size_t i = 0; i < guess.points.size(); ++i) {
    landmarks.emplace(standard_landmarks[i], to_point(guess.points[i]));
  }
  return landmarks;
}

Complex turn_of(double roll) { return std::polar(1.0, roll * std::numbers::pi / 180); }

class YunetDetector : public SearchingDetector {
 public:
  explicit YunetDetector(ByteView onnx) : yunet_({Bytes(onnx.begin(), onnx.end())}) {}

  std::string_view name() const override { return "yunet"; }
  bool sees_nose() const override { return true; }

 private:
  double smallest_face() const override { return 16; }

  std::vector<Box> propose(const cv::Mat& view) const override {
    const std::vector<Guess> guesses = yunet_.scan(view, proposal_score);
    return guesses | std::views::transform(&Guess::box) | std::ranges::to<std::vector>();
  }

  std::optional<Detection> confirm(Photo& photo, const Box& box) const override {
    Guess best = settle(photo, box, 0);
    if (best.score < sure_score) {
      for (const double roll : {-45, 45, -90, 90, 180}) {
        const Guess turned = settle(photo, box, roll);
        if (turned.score >= std::max(best.score, sure_score)) best = turned;
      }
    }
    if (const auto pose = estimate_pose(landmarks_of(best));
        pose && best.score >= face_score && best.score < upright_score) {
      const Guess flipped = settle(photo, best.box, pose->roll + 180);
      if (flipped.score > best.score + 0.01) best = flipped;
    }
    if (best.score < face_score) return std::nullopt;
    std::optional<Detection> face = make_detection(best.box, landmarks_of(best), best.score);
    if (face) face->angles.yaw = std::clamp(yaw_gain * face->angles.yaw, -90.0, 90.0);
    return face;
  }

  // Looks again while the face turns out to be far from where, or how, it was expected.
  Guess settle(Photo& photo, Box box, double roll) const {
    constexpr int most_looks = 5;
    Guess guess;
    bool has_turned = false;
    for (int look = 0; look < most_looks; ++look) {
      guess = inspect(photo, box, roll);
      const std::optional<HeadPose> pose = estimate_pose(landmarks_of(guess));
      if (!pose || guess.score < proposal_score) break;
      const bool framed = std::abs(guess.box.centre - box.centre) < 0.1 * box.height &&
                          std::abs(guess.box.height - box.height) < 0.15 * box.height;
      const double tilt = std::remainder(pose->roll - roll, 360);
      const bool level = std::abs(tilt) < (has_turned ? 2 : 5);
      has_turned = has_turned || !level;
      if (framed && level) break;
      box = guess.box;
      if (!level) roll += 2 * tilt;  // YuNet sees only part of a tilt
    }
    return guess;
  }

  // The score is zero unless every tile shows a face.
  Guess inspect(Photo& photo, const Box& box, double roll) const {
    const cv::Mat strip(tile_size, tile_size * tiles.size(), CV_8UC3);
    std::vector<TileView> views;
    for (size_t i = 0; i < tiles.size(); ++i) {
      views.emplace_back(i, box, turn_of(roll)).draw(photo, strip);
    }
    const std::vector<Guess> guesses = yunet_.scan(strip, voting_score);
    Guess mean;
    for (const TileView& view : views) {
      const std::optional<Guess> guess = vote(guesses, view.centre());
      if (!guess) return {};
      add_share(mean, view.in_photo(*guess), 1.0 / tiles.size());
      mean.score += guess->score / tiles.size();
    }
    return mean;
  }

  Yunet yunet_;
};

}  // namespace

std::shared_ptr<const Detector> yunet_detector(ByteView onnx) {
  return std::make_shared<YunetDetector>(onnx);
}

}  // namespace face::vision
