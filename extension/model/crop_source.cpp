#include "model/crop_source.h"

#include "vision/features.h"

namespace face::methods {
namespace {

class CropSource final : public Source {
 public:
  CropSource(const Cropping& cropping, Preparation preparation, std::vector<vision::Frame> frames)
      : cropping_(cropping), preparation_(preparation), frames_(std::move(frames)) {}

  Needs needs() const override { return {.photo = true, .parts = {.grey = true}}; }

  std::vector<float> features(const Image& image, ViewPair pair, Side side) const override {
    return cropping_.features(
        prepared(image, side == Side::gallery ? pair.gallery : pair.probe, side));
  }

  vision::Pixels crop(const Image& image, int view) const override {
    return vision::to_pixels(prepared(image, view, Side::probe));
  }

 private:
  vision::Crop prepared(const Image& image, int view, Side side) const {
    return preparation_(
        vision::register_face(*image.chip, vision::shape_of(image.landmarks), frames_.at(view)),
        side);
  }

  Cropping cropping_;
  Preparation preparation_;
  std::vector<vision::Frame> frames_;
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

void CropModel::write(ByteWriter& writer) const {
  for (const bool flag : {preparation.contrast, preparation.shift, symmetric}) {
    writer.value<uint8_t>(flag ? 1 : 0);
  }
  views.write(writer);
  for (const vision::Frame& frame : frames) {
    writer.array(frame.anchors);
    writer.value<int32_t>(frame.points);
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
  for (vision::Frame& frame : frames) {
    frame.anchors = reader.array<vision::Complex>();
    frame.points = reader.value<int32_t>();
    reader.require(is_valid(frame), "a view's landmarks are out of range");
  }
  parts.source = std::make_shared<CropSource>(cropping, preparation, std::move(frames));
  read_scorers(reader, cropping.feature_count(), /*has_otherwise=*/false, parts);
  return parts;
}

}  // namespace face::methods
