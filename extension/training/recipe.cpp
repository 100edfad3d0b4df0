#include "training/recipe.h"

#include <algorithm>
#include <numeric>

#include "training/tuning.h"

namespace face::methods {
namespace {

class RecipeLearner final : public Learner {
 public:
  RecipeLearner(const Recipe& recipe, Options given, Settings fixed)
      : recipe_(recipe), given_(std::move(given)), settings_(std::move(fixed)) {
    model_.symmetric = recipe.symmetric(settings_) && !CropSettings::of(settings_).shift;
  }

  Traits traits() const override {
    return {.needs = {.photo = true, .parts = {.grey = true}},
            .symmetric = model_.symmetric,
            .uses_stand_ins = true};
  }

  TrialsByPair learn(const Population& population, std::span<const PlannedPair> plan,
                     Job& job) override {
    const std::vector<Round> rounds = make_rounds(population, settings_.integer("seed"));
    const auto with_new_crops = [&](const Settings& settings) {
      Corpus corpus(recipe_, population, plan, CropSettings::of(settings), job);
      return Candidate{settings, std::make_shared<CrossValidation>(std::move(corpus), rounds)};
    };
    const Candidate chosen = settings_.flag("tune")
                                 ? tune({recipe_, given_, population.views, plan, with_new_crops},
                                        with_new_crops(settings_), job)
                                 : with_new_crops(settings_);
    settings_ = chosen.settings;

    const Corpus& corpus = chosen.validation->corpus();
    model_.preparation = CropSettings::of(settings_).preparation();
    model_.views = population.views;
    for (int view = 0; view < model_.views.size(); ++view) {
      const View& images = corpus.view(view);
      const Eigen::VectorXf mean = images.sample(images.size()).rowwise().mean();
      model_.frames.push_back(images.frame);
      model_.means.emplace_back(mean.begin(), mean.end());
    }
    model_.pairs = corpus.fit_all(std::vector(plan.size(), settings_), job);
    if (!settings_.flag("calibrate")) return {};
    return chosen.validation->trials(corpus.all_pairs(), settings_, Purpose::calibrating, job);
  }

  Settings describe(const Lines& /*lines*/, ModelInfo& /*info*/) const override {
    return settings_;
  }

  void write(const Lines& lines, ByteWriter& writer) const override {
    CropModel model = model_;
    model.pairs = calibrated(model_.pairs, lines);
    model.write(writer);
  }

 private:
  const Recipe& recipe_;
  Options given_;
  Settings settings_;
  CropModel model_;
};

}  // namespace

Method make_method(Recipe recipe) {
  // These go first: the best of the others depends on the crops.
  std::vector<Setting> settings = {flag_setting("contrast", false, Tuned::yes),
                                   flag_setting("mirror", false), points_setting(3),
                                   rank_setting(128)};
  if (!recipe.pools_views) settings.push_back(flag_setting("shift", false));
  std::erase_if(settings, [&](const Setting& common) {
    return std::ranges::count(recipe.settings, common.name, &Setting::name) > 0;
  });
  settings.insert(settings.end(), recipe.settings.begin(), recipe.settings.end());
  recipe.settings = with_common_settings(std::move(settings));

  const auto shared = std::make_shared<const Recipe>(std::move(recipe));
  return {
      .name = shared->name,
      .settings = shared->settings,
      .start =
          [shared](const TrainingRequest& request, const Settings& fixed) {
            return std::make_unique<RecipeLearner>(*shared, request.options, fixed);
          },
      .load = [shared](ByteReader& payload,
                       const Permissions&) { return read_crop_model(payload, shared->cropping); },
      .features = shared->cropping.version};
}

}  // namespace face::methods
