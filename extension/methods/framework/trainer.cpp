#include "methods/framework/trainer.h"

#include <numeric>

#include <nlohmann/json.hpp>

#include "methods/envelope.h"
#include "methods/framework/compiled_model.h"
#include "methods/framework/held_out.h"
#include "methods/framework/tuning.h"
#include "support/error.h"

namespace face::methods {
namespace {

Settings with_fixed_values(const Recipe& recipe, const Options& given) {
  Json values = Json::object();
  for (const Setting& setting : recipe.settings) {
    const Json* value = given.find(setting.name);
    values[std::string(setting.name)] = value != nullptr ? *value : Json::parse(setting.fixed);
  }
  return Settings(Options(std::move(values)));
}

std::string resolved_options(const Recipe& recipe, const Settings& settings) {
  Json options = Json::object();
  for (const Setting& setting : recipe.settings) {
    const Json* value = settings.options().find(setting.name);
    if (setting.recorded && value != nullptr) options[std::string(setting.name)] = *value;
  }
  return options.dump();
}

class Trainer {
 public:
  Trainer(const Recipe& recipe, const Options& given, std::span<const Sample> samples, Job& job)
      : recipe_(recipe),
        given_(given),
        job_(job),
        fixed_(with_fixed_values(recipe, given)),
        symmetric_(recipe.symmetric(fixed_) && !CropSettings::of(fixed_).shift),
        population_(gather_population(samples)),
        plan_(plan_pairs(population_, given, symmetric_)),
        rounds_(make_rounds(population_, fixed_.integer("seed"))) {}

  Bytes run() const {
    const Candidate chosen = choose_settings();
    CompiledModel model = fit(chosen.validation->corpus(), chosen.settings);
    ModelInfo info{.method = std::string(recipe_.name),
                   .options = resolved_options(recipe_, chosen.settings),
                   .requested_options = given_.dump(),
                   .images = population_.trained_images()};
    if (fixed_.flag("calibrate")) info.held_out_scores = calibrate(model, chosen);
    ByteWriter writer = begin_model(info);
    model.write(writer);
    return std::move(writer).seal();
  }

 private:
  Candidate choose_settings() const {
    const auto with_new_crops = [this](const Settings& settings) {
      Corpus corpus(recipe_, population_, plan_, CropSettings::of(settings), job_);
      return Candidate{settings, std::make_shared<CrossValidation>(std::move(corpus), rounds_)};
    };
    if (!fixed_.flag("tune")) return with_new_crops(fixed_);
    return tune({recipe_, given_, population_.views, plan_, with_new_crops}, with_new_crops(fixed_),
                job_);
  }

  CompiledModel fit(const Corpus& corpus, const Settings& settings) const {
    Memo memo;
    std::vector<std::optional<CompiledPair>> pairs(plan_.size());
    const auto fit_pair = [&](size_t i) {
      const PairModel learnt = corpus.fit(i, settings, memo, job_);
      Scorer scorer(learnt);
      scorer.condition(corpus.scored_images(i, Side::gallery),
                       corpus.scored_images(i, Side::probe));
      pairs[i] = {plan_[i].views, scorer, learnt.probe_as_gallery, learnt.gallery_as_probe};
    };
    job_.for_each(plan_.size(), fit_pair, "training");

    CompiledModel model{CropSettings::of(settings).preparation(), symmetric_, population_.views};
    for (int view = 0; view < model.views.size(); ++view) {
      model.frames.push_back(corpus.frame(view));
    }
    for (auto& pair : pairs) model.pairs.push_back(std::move(*pair));
    return model;
  }

  // Drops the pairs that cannot be calibrated, and returns the others' calibrated scores.
  Bytes calibrate(CompiledModel& model, const Candidate& chosen) const {
    std::vector<size_t> all(plan_.size());
    std::iota(all.begin(), all.end(), 0);
    auto trials = chosen.validation->trials(all, chosen.settings,
                                            CrossValidation::Purpose::calibrating, job_);
    const std::vector<std::optional<Calibration>> lines = calibrate_pairs(trials);

    std::vector<CompiledPair> calibrated;
    for (const size_t i : all) {
      if (lines[i]) calibrated.emplace_back(std::move(model.pairs[i])).scorer.calibrate(*lines[i]);
      // Stand-ins say nothing of how often real people are rejected.
      if (!has_real_pair(plan_)) std::erase_if(trials[i], std::mem_fn(&Trial::genuine));
    }
    if (calibrated.empty()) {
      throw Error(
          R"(too few subjects to calibrate {}: got {}; add some, or pass {{"calibrate": false}})",
          recipe_.name, population_.subjects.size());
    }
    model.pairs = std::move(calibrated);
    return held_out_score_set(trials, lines, population_.subjects);
  }

  const Recipe& recipe_;
  const Options& given_;
  Job& job_;
  Settings fixed_;  // as given, or else each setting's fixed value
  bool symmetric_;
  Population population_;
  std::vector<PlannedPair> plan_;
  std::vector<Round> rounds_;
};

}  // namespace

Bytes train_recipe(const Recipe& recipe, const Options& options, std::span<const Sample> samples,
                   Job& job) {
  return Trainer(recipe, options, samples, job).run();
}

}  // namespace face::methods
