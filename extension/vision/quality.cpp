// Every measure is taken on one upright grey crop, so that none depends on the photo's size. Most
// are ratios, so that none depends on the colour of the skin.
#include "vision/quality.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "support/error.h"
#include "vision/mat.h"
#include "vision/registration.h"

namespace face::vision {
namespace {

constexpr int portrait_width = 64;
constexpr int portrait_height = 88;
constexpr std::array<Complex, 5> portrait_anchors = {
    {{15.4, 29}, {47.4, 29}, {31.5, 47.3}, {18.4, 66}, {44.8, 66}}};

cv::Mat1f blurred(const cv::Mat1f& levels, double sigma) {
  const int side = 2 * cvCeil(3 * sigma) + 1;
  cv::Mat1f result;
  cv::GaussianBlur(levels, result, {side, side}, sigma, sigma, cv::BORDER_REPLICATE);
  return result;
}

cv::Mat1f filtered(const cv::Mat1f& levels, const cv::Mat1f& kernel) {
  cv::Mat1f result;
  cv::filter2D(levels, result, -1, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE);
  return result;
}

cv::Mat1b oval(Complex centre, double across, double down) {
  cv::Mat1b mask(portrait_height, portrait_width, uint8_t{0});
  const cv::Point middle(cvRound(std::clamp<double>(centre.real(), 0, portrait_width - 1)),
                         cvRound(std::clamp<double>(centre.imag(), 0, portrait_height - 1)));
  cv::ellipse(mask, middle, {cvRound(across), cvRound(down)}, 0, 0, 360, 1, cv::FILLED);
  return mask;
}

double root_mean_square(const cv::Mat1f& values, const cv::Mat1b& mask) {
  return cv::norm(values, cv::NORM_L2, mask) / std::sqrt(cv::countNonZero(mask)) + 1e-3;
}

// The percentage of the edges' power that lies in their strongest fine frequency.
double periodicity(const cv::Mat1f& edges) {
  constexpr int side = portrait_width;
  constexpr int lowest_frequency = 8;
  static const cv::Mat window = [] {
    cv::Mat made;
    cv::createHanningWindow(made, {side, side}, CV_32F);
    return made;
  }();
  // Relative to their surroundings, so that the eyes count no more than the cheeks.
  const cv::Mat1f even = cv::Mat1f(edges / (blurred(edges, 3) + 0.3)).rowRange(14, 14 + side);
  cv::Mat2f spectrum;
  cv::dft(cv::Mat1f(even - cv::mean(even)).mul(window), spectrum, cv::DFT_COMPLEX_OUTPUT);
  double total = 1e-9;
  double peak = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const double power = spectrum(row, column).dot(spectrum(row, column));
      const cv::Point frequency(std::min(column, side - column), std::min(row, side - row));
      total += power;
      if (frequency.dot(frequency) > lowest_frequency * lowest_frequency) {
        peak = std::max(peak, power);
      }
    }
  }
  return 100 * peak / total;
}

class Portrait {
 public:
  Portrait(const Region& region, Shape shape, const PhotoChange& change = {})
      : eye_distance_(face_size(shape)) {
    for (Complex& point : shape) {
      point = (point - to_complex(region.origin)) * region.scale;
      point.real(point.real() * change.stretch);
    }
    const Similarity to_crop =
        fit_similarity(shape, std::span(portrait_anchors).first(shape.size()));
    draw(region.pixels, to_crop, change.stretch);
    relight(change);
    eyes_ = {to_crop(shape[0]), to_crop(shape[1])};
    const Complex middle = centroid(eyes_);
    const double nose = to_crop(shape[2]).real();
    mouth_ = shape.size() == portrait_anchors.size()
                 ? to_crop((shape[3] + shape[4]) / 2.0)
                 : Complex((middle.real() + nose) / 2, portrait_anchors[3].imag());
    // Behind the nose of a turned head, to stay clear of the outline.
    const double back = 0.6 * std::clamp(middle.real() - nose, -14.0, 14.0);
    face_ = oval({middle.real() + back, 46}, std::clamp(eye_gap() / 2 + 6, 14.0, 30.0), 30);
    fine_ = blurred(levels_, 0.6);
    smooth_ = blurred(levels_, 1.2);
    broad_ = blurred(levels_, 2.4);
  }

  std::vector<float> numbers() const {
    std::vector<float> all;
    for (const double value : {eye_distance_, inside_, contrast(), exposure(), contrast() / noise(),
                               pattern(), sharpness(), shading(), eyes(), mouth()}) {
      all.push_back(static_cast<float>(value));
    }
    all.append_range(appearance());
    return all;
  }

  // The floors keep a smaller copy of a photo close to the original.
  std::vector<float> appearance() const {
    std::vector<float> all;
    const auto add = [&](const cv::Mat& values, cv::Size cells, float floor) {
      cv::Mat1f means;
      cv::resize(values, means, cells, 0, 0, cv::INTER_AREA);
      for (const float mean : means) all.push_back(std::log(mean + floor));
    };
    const cv::Mat1f slope({1, 3}, {-1, 0, 1});
    const cv::Mat1f across = filtered(smooth_, slope);
    const cv::Mat1f down = filtered(smooth_, slope.t());
    for (const double angle : {0.0, CV_PI / 4, CV_PI / 2, 3 * CV_PI / 4}) {
      add(cv::abs(cv::Mat(std::cos(angle) * across + std::sin(angle) * down)), {4, 6}, 0.3F);
    }
    add(levels_, {6, 8}, 4);
    add(cv::abs(levels_ - fine_), {3, 4}, 1.5F);
    all.push_back(static_cast<float>(5 * (1 - crop_inside_)));
    return all;
  }

 private:
  void draw(const Pixels& pixels, const Similarity& to_crop, double stretch) {
    const auto [factor, shift] = to_crop;
    const cv::Matx23d matrix(stretch * factor.real(), -factor.imag(), shift.real(),  //
                             stretch * factor.imag(), factor.real(), shift.imag());
    const cv::Size size(portrait_width, portrait_height);
    cv::Mat crop;
    cv::warpAffine(as_mat(pixels), crop, matrix, size, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    if (crop.channels() == 3) cv::cvtColor(crop, crop, cv::COLOR_BGR2GRAY);
    crop.convertTo(levels_, CV_32F);
    cv::warpAffine(cv::Mat1b(pixels.height, pixels.width, 1), crop, matrix, size,
                   cv::INTER_NEAREST);
    inside_ = cv::mean(crop, oval({31.5, 46}, 30, 38))[0];
    crop_inside_ = cv::mean(crop)[0];
  }

  void relight(const PhotoChange& change) {
    const auto from_middle = [](int at, int size) { return 2 * float(at) / float(size) - 1; };
    for (int y = 0; y < portrait_height; ++y) {
      const float gain = change.gain + change.down * from_middle(y, portrait_height);
      float* row = levels_[y];
      for (int x = 0; x < portrait_width; ++x) {
        row[x] = row[x] * (gain + change.across * from_middle(x, portrait_width)) + change.veil;
      }
    }
  }

  double eye_gap() const { return std::abs(eyes_[1] - eyes_[0]); }

  double contrast() const {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(smooth_, mean, deviation, face_);
    return deviation[0];
  }

  // The share of the face that is neither black nor white.
  double exposure() const { return cv::mean((levels_ > 3) & (levels_ < 250), face_)[0] / 255; }

  // Immerkaer's mask cancels the picture, and the median ignores what is left at its edges.
  double noise() const {
    const cv::Mat1f residue = filtered(levels_, cv::Mat1f({3, 3}, {1, -2, 1, -2, 4, -2, 1, -2, 1}));
    std::vector<float> sizes;
    for (int i = 0; i < portrait_width * portrait_height; ++i) {
      if (face_(i) != 0) sizes.push_back(std::abs(residue(i)));
    }
    const auto median = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, median);
    return 1.48 * *median / 6 + 0.3;
  }

  double pattern() const {
    const cv::Mat1f step({1, 2}, {-1, 1});
    return std::max(periodicity(cv::abs(filtered(levels_, step))),
                    periodicity(cv::abs(filtered(levels_, step.t()))));
  }

  // Fine detail against coarse, in the worse direction. A face has more of it from top to bottom.
  double sharpness() const {
    const cv::Mat1f near({1, 3}, {1, -2, 1});
    const cv::Mat1f far({1, 7}, {1, 0, 0, -2, 0, 0, 1});
    const auto detail = [&](const cv::Mat1f& fine, const cv::Mat1f& coarse) {
      return root_mean_square(filtered(fine_, fine), face_) /
             root_mean_square(filtered(broad_, coarse), face_);
    };
    return std::min(detail(near, far), detail(near.t(), far.t()) / 1.3);
  }

  // The darker cheek against the lighter, if both are in view.
  double shading() const {
    if (eye_gap() < 22) return 1;
    const auto level = [&](Complex eye) {
      return cv::mean(smooth_, oval(eye + Complex(0, 10), 7, 12))[0] + 1;
    };
    const double ratio = level(eyes_[0]) / level(eyes_[1]);
    return std::min(ratio, 1 / ratio);
  }

  // How much darker than its surroundings the clearer eye is.
  double eyes() const {
    const double reach = eye_gap() < 16 ? 5 : 2;  // a profile's eye is marked less exactly
    const auto darkness = [&](const cv::Mat1f& spot, const cv::Mat1f& around, double floor) {
      double most = 0;
      cv::minMaxLoc(cv::Mat1f((around - spot) / (around + floor)), nullptr, &most, nullptr, nullptr,
                    oval(eyes_[0], reach, reach) | oval(eyes_[1], reach, reach));
      return most;
    };
    // A dark lens passes for an eye from afar, and a glint of skin from close by.
    return std::min(darkness(smooth_, blurred(levels_, 4), 2), 1.4 * darkness(fine_, broad_, 10));
  }

  // The detail at the mouth against that of the whole face.
  double mouth() const {
    const cv::Mat1f detail(fine_ - smooth_);
    return root_mean_square(detail, oval(mouth_, 9, 5)) / root_mean_square(detail, face_);
  }

  double eye_distance_;
  double inside_ = 0;
  double crop_inside_ = 0;
  std::array<Complex, 2> eyes_;
  Complex mouth_;
  cv::Mat1b face_;
  cv::Mat1f levels_;
  cv::Mat1f fine_;
  cv::Mat1f smooth_;
  cv::Mat1f broad_;
};

}  // namespace

// Change these whenever the numbers change, since databases keep them.
uint64_t Quality::key(ChipParts parts) { return parts.grey ? 1 : 2; }

Quality::Quality(const Image& face, ChipParts parts)
    : numbers_(measure(face, key(parts), [&] {
        std::vector<float> numbers;
        const Region& region = parts.grey ? face.chip->grey : face.chip->colour;
        on_this_thread([&] { numbers = Portrait(region, shape_of(face.landmarks)).numbers(); });
        return numbers;
      })) {
  if (numbers_.size() != quality_limits.size() + appearance_length) {
    throw Error("the table face_measurements is damaged; its rows may be deleted");
  }
}

std::vector<float> appearance_after(const PhotoChange& change, const Image& face) {
  std::vector<float> numbers;
  on_this_thread(
      [&] { numbers = Portrait(face.chip->grey, shape_of(face.landmarks), change).appearance(); });
  return numbers;
}

}  // namespace face::vision
