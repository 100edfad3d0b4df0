#include "model/crop_source.h"

#include "model/face_batch.h"
#include "vision/features.h"

namespace face::methods {
namespace {

class CropSource final : public Source {
 public:
  CropSource(const Cropping& cropping, Preparation preparation, std::vector<vision::Frame> frames,
             std::vector<std::vector<float>> means)
      : cropping_(cropping),
        preparation_(preparation),
        frames_(std::move(frames)),
        means_(std::move(means)) {}

  Needs needs() const override { return crop_needs(cropping_, preparation_); }

  Eigen::MatrixXf features(FaceBatch& faces, ViewPair pair, Side side) const override {
    const int view = side == Side::gallery ? pair.gallery : pair.probe;
    return faces.columns([&](const Image& image) {
      const vision::Crop crop = prepared(image, view, side);
      std::vector<float> numbers = cropping_.features(crop);
      if (!means_[view].empty() && !preparation_.shift) hide_outside(crop, means_[view], numbers);
      return numbers;
    });
  }

  int variant(ViewPair pair, Side side) const override {
    return side == Side::probe ? 2 * pair.probe : 2 * pair.gallery + (preparation_.shift ? 1 : 0);
  }

  vision::Pixels crop(const Image& image, int view) const override {
    return vision::to_pixels(prepared(image, view, Side::probe));
  }

 private:
  // What the photo does not show takes the training photos' mean, which is no evidence either way.
  void hide_outside(const vision::Crop& crop, const std::vector<float>& mean,
                    std::vector<float>& numbers) const {
    const int cell = cropping_.cell;
    const int columns = crop.width / cell;
    const std::ptrdiff_t each =
        std::ssize(numbers) / (std::ptrdiff_t{columns} * (crop.height / cell));
    for (const int pixel : crop.outside) {
      const std::ptrdiff_t first =
          each * (pixel / crop.width / cell * columns + pixel % crop.width / cell);
      std::copy_n(mean.begin() + first, each, numbers.begin() + first);
    }
  }

  vision::Crop prepared(const Image& image, int view, Side side) const {
    return preparation_(
        vision::register_face(*image.chip, vision::shape_of(image.landmarks), frames_.at(view)),
        side);
  }

  Cropping cropping_;
  Preparation preparation_;
  std::vector<vision::Frame> frames_;
  std::vector<std::vector<float>> means_;
};

}  // namespace

vision::Crop Preparation::operator()(vision::Crop crop, Side side) const {
  if (contrast) crop = vision::normalise_contrast(std::move(crop));
  return shift && side == Side::gallery ? vision::shift_circularly(crop) : crop;
}

Index Cropping::feature_count() const {
  return std::ssize(features(
      {layout.width, layout.height, std::vector<float>(size_t(layout.width) * layout.height)}));
}

Needs crop_needs(const Cropping& cropping, const Preparation& preparation) {
  return {.photo = true,
          .parts = {.grey = true},
          .sees_brightness = cropping.sees_brightness && !preparation.contrast};
}

void CropModel::write(ByteWriter& writer) const {
  for (const bool flag : {preparation.contrast, preparation.shift, symmetric}) {
    writer.value<uint8_t>(flag ? 1 : 0);
  }
  views.write(writer);
  for (size_t view = 0; view < frames.size(); ++view) {
    writer.array(frames[view].anchors);
    writer.value<int32_t>(frames[view].points);
    writer.array(means[view]);
  }
  write_scorers(writer, pairs, nullptr);
}

Verifier::Parts read_crop_model(ByteReader& reader, const Cropping& cropping) {
  Verifier::Parts parts;
  Preparation preparation;
  for (bool* flag : {&preparation.contrast, &preparation.shift, &parts.symmetric}) {
    *flag = reader.value<uint8_t>() != 0;
  }
  parts.views = ViewTable::read(reader);
  std::vector<vision::Frame> frames(
      parts.views.size(), {.width = cropping.layout.width, .height = cropping.layout.height});
  const Index features = cropping.feature_count();
  std::vector<std::vector<float>> means;
  for (vision::Frame& frame : frames) {
    frame.anchors = reader.array<vision::Complex>();
    frame.points = reader.value<int32_t>();
    reader.require(is_valid(frame), "a view's landmarks are out of range");
    const auto& mean =
        means.emplace_back(reader.version() > 1 ? reader.array<float>() : std::vector<float>());
    reader.require(mean.empty() || (std::ssize(mean) == features &&
                                    Eigen::VectorXf::Map(mean.data(), features).allFinite()),
                   "a view's mean features are out of range");
  }
  parts.source =
      std::make_shared<CropSource>(cropping, preparation, std::move(frames), std::move(means));
  read_scorers(reader, features, /*has_otherwise=*/false, parts);
  return parts;
}

}  // namespace face::methods
