#include "store/decisions/assess.h"

#include "store/scoring/embed.h"

namespace face::store {
namespace {

// Also where the model has no view for it, since the measures may say why.
Assessment assess_image(Snapshot& snapshot, const methods::ReferenceRule& rule,
                        const methods::Needs& needs, const Image& image) {
  if (!needs.photo) return {};
  if (!needs.met_by(image)) {
    return {vision::has_face(image.landmarks) ? "cuts off the eyes or the nose"
                                              : no_face_flaw(snapshot)};
  }
  const vision::Quality quality(image, needs.parts);
  const auto [flaw, novelty] = rule.judge(quality);
  return {std::string(flaw), quality, novelty};
}

// Its quality is enough, if that is stored.
Image stored_for_quality(Snapshot& snapshot, int64_t id, methods::Needs& needs) {
  needs.measurement = vision::Quality::key(needs.parts);
  return read_images(snapshot, {&id, 1}, needs).front();
}

Assessment assess_without_model(Snapshot& snapshot, const Operand& operand) {
  methods::Needs needs{.photo = true, .parts = {.colour = true}};
  Image image;
  if (const auto* id = std::get_if<int64_t>(&operand)) {
    snapshot.expect_ids();
    image = stored_for_quality(snapshot, *id, needs);
  } else if (const auto* photo = std::get_if<ByteView>(&operand)) {
    image = image_from(
        vision::analyse(*photo, {.chip_parts = needs.parts}, *choose_detector(snapshot)));
  }
  return image.has_photo ? assess_image(snapshot, {}, needs, image) : Assessment();
}

}  // namespace

std::string no_face_flaw(Snapshot& snapshot) {
  return choose_detector(snapshot)->name() == "cascade"
             ? "has no face that looks at the camera (for turned ones, run `sqlite-face init DB`)"
             : "has no face that can be found";
}

Assessment assess(Snapshot& snapshot, const Model& model, const Encoded& face) {
  if (!face.fault.empty()) return {fmt::format("cannot be used, as {}", face.fault)};
  methods::Needs needs = model.verifier->needs();
  const Image image = face.is_stored ? stored_for_quality(snapshot, face.id, needs) : *face.image;
  Assessment assessment = assess_image(snapshot, model.references, needs, image);
  if (!face.view && assessment.quality)
    assessment.flaw = "is in a pose that this model does not know";
  return assessment;
}

Assessment assess(Snapshot& snapshot, const Model* model, const Operand& operand) try {
  if (model == nullptr) return assess_without_model(snapshot, operand);
  return assess(snapshot, *model, *Comparer(snapshot, *model).describe({&operand, 1}).front());
} catch (const vision::SeveralFaces&) {
  return {"has several faces of similar size"};
}

}  // namespace face::store
