// A compiled model behind the Verifier interface.

#include "methods/framework/compiled_model.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Makes crops and features as training did.
struct Cropper {
  const Recipe& recipe;
  const CompiledModel& model;

  vision::Crop crop(const vision::Face& face, int view, Side side) const {
    if (!is_registrable(face)) throw Error("method {} needs a photo with a face", recipe.name);
    return model.preparation(
        vision::register_face(*face.chip, vision::shape_of(face.landmarks), model.frames.at(view)),
        side);
  }

  Eigen::MatrixXf features(const vision::Face& face, int view, Side side) const {
    const std::vector<float> numbers = recipe.features(crop(face, view, side));
    return Eigen::VectorXf::Map(numbers.data(), std::ssize(numbers));
  }
};

class CompiledMatcher final : public Matcher {
 public:
  CompiledMatcher(const Cropper& cropper, const CompiledPair& pair)
      : cropper_(cropper), pair_(pair) {}

  size_t length() const override { return pair_.scorer.length(); }

  std::vector<float> encode(const vision::Face& face, Side side) const override {
    const int view = side == Side::gallery ? pair_.views.gallery : pair_.views.probe;
    const Eigen::MatrixXf numbers =
        pair_.scorer.templates(cropper_.features(face, view, side), side);
    return {numbers.data(), numbers.data() + numbers.size()};
  }

  bool is_inner_product() const override { return pair_.scorer.is_inner_product(); }

  double score(const float* gallery, const float* probe) const override {
    return pair_.scorer.score(gallery, probe);
  }

 private:
  const Cropper& cropper_;
  const CompiledPair& pair_;
};

CompiledModel with_reversed_pairs(CompiledModel model) {
  for (size_t i = 0, stored = model.pairs.size(); model.symmetric && i < stored; ++i) {
    const CompiledPair& pair = model.pairs[i];
    if (pair.views.gallery == pair.views.probe) continue;
    model.pairs.push_back({{pair.views.probe, pair.views.gallery},
                           pair.scorer.reversed(),
                           pair.gallery_as_probe,
                           pair.probe_as_gallery});
  }
  return model;
}

class CompiledVerifier final : public Verifier {
 public:
  CompiledVerifier(const Recipe& recipe, CompiledModel model)
      : model_(with_reversed_pairs(std::move(model))), cropper_{recipe, model_} {
    for (const CompiledPair& pair : model_.pairs) {
      trained_.push_back(pair.views);
      matchers_.emplace_back(cropper_, pair);
    }
  }

  const std::vector<vision::Pose>& views() const override { return model_.views.poses(); }
  bool can_read(const vision::Face& face) const override { return is_registrable(face); }
  bool reads_colour() const override { return false; }
  bool reads_stored_vectors() const override { return false; }

  std::optional<int> view_of(const vision::Pose& pose) const override {
    return model_.views.view_of(pose);
  }

  const Matcher* matcher(int gallery_view, int probe_view) const override {
    const auto pair = model_.views.nearest_pair({gallery_view, probe_view}, trained_);
    return pair ? &matchers_[*pair] : nullptr;
  }

  vision::Pixels crop(const vision::Face& face, int view) const override {
    return vision::to_pixels(cropper_.crop(face, view, Side::probe));
  }

  vision::Pixels synthesise(const vision::Face& face, int view, int to_view) const override {
    for (const Side side : {Side::probe, Side::gallery}) {
      const bool as_probe = side == Side::probe;
      const auto found = model_.views.nearest_pair(
          as_probe ? ViewPair{to_view, view} : ViewPair{view, to_view}, trained_);
      if (!found) continue;
      const CompiledPair& pair = model_.pairs[*found];
      const Encoder& generator = as_probe ? pair.probe_as_gallery : pair.gallery_as_probe;
      const int own_view = as_probe ? pair.views.probe : pair.views.gallery;
      if (generator) return generate(generator, cropper_.features(face, own_view, side));
    }
    throw Error("this {} model does not generate pose {} from pose {}", cropper_.recipe.name,
                quote(views()[to_view].name), quote(views()[view].name));
  }

 private:
  vision::Pixels generate(const Encoder& generator, const Eigen::MatrixXf& features) const {
    const Matrix levels = generator.apply(features.cast<double>());
    const vision::CropLayout& layout = cropper_.recipe.crop;
    return vision::to_pixels(
        {layout.width, layout.height, {levels.data(), levels.data() + levels.size()}});
  }

  CompiledModel model_;
  Cropper cropper_;
  std::vector<ViewPair> trained_;
  std::vector<CompiledMatcher> matchers_;
};

}  // namespace

std::shared_ptr<const Verifier> make_verifier(const Recipe& recipe, CompiledModel model) {
  return std::make_shared<const CompiledVerifier>(recipe, std::move(model));
}

}  // namespace face::methods
