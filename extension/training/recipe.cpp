#include "training/recipe.h"

#include <algorithm>
#include <numeric>

#include "training/tuning.h"

namespace face::methods {
namespace {

std::vector<double> against_themselves(const Scorer& scorer, const Eigen::MatrixXf& features) {
  const Eigen::MatrixXf galleries = scorer.templates(features, Side::gallery);
  const Eigen::MatrixXf probes = scorer.templates(features, Side::probe);
  std::vector<double> scores(features.cols());
  for (Index i = 0; i < features.cols(); ++i) {
    scores[i] = scorer.score(galleries.col(i).data(), probes.col(i).data());
  }
  return scores;
}

class RecipeLearner final : public Learner {
 public:
  RecipeLearner(const Recipe& recipe, const TrainingRequest& request, Settings fixed)
      : recipe_(recipe),
        given_(request.options),
        settings_(std::move(fixed)),
        gives_trials_(settings_.flag("calibrate") || request.held_out != nullptr) {
    model_.symmetric = recipe.symmetric(settings_) && !CropSettings::of(settings_).shift;
  }

  Traits traits() const override {
    return {.needs = crop_needs(recipe_.cropping, CropSettings::of(settings_).preparation()),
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
    if (!gives_trials_) return {};
    self_scores_.resize(plan.size());
    for (size_t i = 0; i < plan.size(); ++i) {
      if (plan[i].views.gallery != plan[i].views.probe || model_.preparation.shift) continue;
      self_scores_[i] = against_themselves(
          model_.pairs[i].scorer, corpus.images(i, Side::gallery).sample(self_scored_photos));
    }
    return chosen.validation->trials(corpus.all_pairs(), settings_, Purpose::calibrating, job);
  }

  std::vector<std::vector<double>> self_scores() const override { return self_scores_; }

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
  bool gives_trials_;
  CropModel model_;
  std::vector<std::vector<double>> self_scores_;
};

}  // namespace

Method make_method(Recipe recipe) {
  // These go first: the best of the others depends on the crops.
  std::vector<Setting> settings = {flag_setting("contrast", false, Tuned::yes),
                                   flag_setting("mirror", false), points_setting(3),
                                   rank_setting(128), addition_setting("cohort")};
  if (!recipe.pools_views) settings.push_back(flag_setting("shift", false));
  if (recipe.fit_same_view != nullptr) settings.push_back(addition_setting("same_view_difference"));
  std::erase_if(settings, [&](const Setting& common) {
    return std::ranges::contains(recipe.settings, common.name, &Setting::name);
  });
  settings.append_range(recipe.settings);
  recipe.settings = with_common_settings(std::move(settings));

  const auto shared = std::make_shared<const Recipe>(std::move(recipe));
  return {
      .name = shared->name,
      .settings = shared->settings,
      .start =
          [shared](const TrainingRequest& request, const Settings& fixed) {
            return std::make_unique<RecipeLearner>(*shared, request, fixed);
          },
      .load = [shared](ByteReader& payload,
                       const Permissions&) { return read_crop_model(payload, shared->cropping); },
      .features = shared->cropping.version};
}

}  // namespace face::methods
