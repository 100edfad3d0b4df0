#include "methods/framework/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <nlohmann/json.hpp>

#include "methods/envelope.h"
#include "methods/framework/compiled_model.h"
#include "methods/framework/cross_validation.h"
#include "methods/framework/held_out.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr size_t most_tuning_pairs = 4;
// A candidate must lower the cost by this share: less is noise.
constexpr double least_gain = 0.005;

Settings with_fixed_values(const Recipe& recipe, const Options& given) {
  Json values = Json::object();
  for (const Setting& setting : recipe.settings) {
    const Json* value = given.find(setting.name);
    values[std::string(setting.name)] = value != nullptr ? *value : Json::parse(setting.fixed);
  }
  return Settings(Options(std::move(values)));
}

// Like the rank-1 error, but less noisy, since it tells a near miss from a far one.
double mean_log_rank(std::span<const Trial> trials) {
  double sum = 0;
  for (const Trial& trial : trials) sum += std::log(trial.rank);
  return sum / static_cast<double>(std::ranges::count_if(trials, &Trial::genuine));
}

class Trainer {
 public:
  Trainer(const Recipe& recipe, const Options& given, std::span<const Sample> samples, Job& job)
      : recipe_(recipe),
        given_(given),
        job_(job),
        settings_(with_fixed_values(recipe, given)),
        symmetric_(recipe.symmetric(settings_) && !CropSettings::of(settings_).shift),
        population_(gather_population(samples)),
        plan_(plan_pairs(population_, given, symmetric_)),
        rounds_(make_rounds(population_, settings_.integer("seed"))),
        validation_(validation_for(settings_)) {}

  Bytes run() {
    if (settings_.flag("tune")) tune();
    std::vector<std::vector<Trial>> trials;
    if (settings_.flag("calibrate")) trials = held_out_trials();
    CompiledModel model = fit();
    ModelInfo info{.method = std::string(recipe_.name),
                   .options = resolved_options(),
                   .requested_options = given_.dump(),
                   .images = population_.trained_images()};
    if (settings_.flag("calibrate")) info.held_out_scores = calibrate(model, std::move(trials));
    ByteWriter writer = begin_model(info);
    model.write(writer);
    return std::move(writer).seal();
  }

 private:
  std::shared_ptr<CrossValidation> validation_for(const Settings& settings) const {
    return std::make_shared<CrossValidation>(
        Corpus(recipe_, population_, plan_, CropSettings::of(settings), job_), rounds_);
  }

  // A few pairs that span the changes of pose, with real genuine pairs if any has them.
  std::vector<size_t> tuning_pairs() const {
    const bool only_disturbed = std::ranges::all_of(plan_, &PlannedPair::disturbed);
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t i = 0; i < plan_.size(); ++i) {
      if (plan_[i].disturbed && !only_disturbed) continue;
      const ViewPair views = plan_[i].views;
      ranked.emplace_back(
          distance(population_.views.angles(views.gallery), population_.views.angles(views.probe)),
          i);
    }
    std::ranges::sort(ranked);
    std::vector<size_t> pairs(std::min(most_tuning_pairs, ranked.size()));
    for (size_t i = 0; i < pairs.size(); ++i) {
      pairs[i] = ranked[(2 * i + 1) * ranked.size() / (2 * pairs.size())].second;
    }
    return pairs;
  }

  double cost_of(const Settings& settings, CrossValidation& validation) const {
    double cost = 0;
    for (const auto& trials :
         validation.trials(tuning_pairs(), settings, CrossValidation::Purpose::tuning, job_)) {
      if (!has_both_classes(trials)) {
        cost += 1;
      } else {
        cost += recipe_.identifies ? mean_log_rank(trials) : fit_calibration(trials).cost;
      }
    }
    return cost;
  }

  bool adopt_if_better(const Setting& setting, const std::string& value) {
    if (!cost_) cost_ = cost_of(settings_, *validation_);
    const Settings candidate(settings_.options().with(setting.name, value));
    const auto validation = CropSettings::of(candidate) == CropSettings::of(settings_)
                                ? validation_
                                : validation_for(candidate);
    const double cost = cost_of(candidate, *validation);
    if (cost >= *cost_ * (1 - least_gain)) return false;
    cost_ = cost;
    settings_ = candidate;
    validation_ = validation;
    return true;
  }

  // One setting at a time: up its candidates while that helps, or else down.
  void tune() {
    for (const Setting& setting : recipe_.settings) {
      const auto& candidates = setting.candidates;
      if (given_.has(setting.name) || candidates.empty()) continue;
      const Index start = std::ranges::find(candidates, setting.fixed) - candidates.begin();
      for (const Index step : {1, -1}) {
        Index next = start + step;
        while (next >= 0 && next < std::ssize(candidates) &&
               adopt_if_better(setting, candidates[next])) {
          next += step;
        }
        if (next != start + step) break;
      }
    }
  }

  std::vector<std::vector<Trial>> held_out_trials() const {
    std::vector<size_t> pairs(plan_.size());
    std::iota(pairs.begin(), pairs.end(), 0);
    return validation_->trials(pairs, settings_, CrossValidation::Purpose::calibrating, job_);
  }

  CompiledModel fit() const {
    const Corpus& corpus = validation_->corpus();
    Memo memo;
    std::vector<std::optional<CompiledPair>> pairs(plan_.size());
    const auto fit_pair = [&](size_t i) {
      const PairModel learnt = corpus.fit(i, settings_, memo, job_);
      Scorer scorer(learnt);
      scorer.centre_offsets(corpus.images(i, Side::gallery), corpus.images(i, Side::probe));
      pairs[i] = {plan_[i].views, scorer, learnt.probe_as_gallery, learnt.gallery_as_probe};
    };
    job_.for_each(plan_.size(), fit_pair, "training");

    CompiledModel model{CropSettings::of(settings_).preparation(), symmetric_, population_.views};
    for (int view = 0; view < model.views.size(); ++view)
      model.frames.push_back(corpus.frame(view));
    for (auto& pair : pairs) model.pairs.push_back(std::move(*pair));
    return model;
  }

  // Drops the pairs that cannot be calibrated, and returns the others' calibrated scores.
  Bytes calibrate(CompiledModel& model, std::vector<std::vector<Trial>> trials) const {
    std::vector<std::optional<Calibration>> lines(plan_.size());
    std::vector<CompiledPair> calibrated;
    for (size_t i = 0; i < plan_.size(); ++i) {
      job_.check();
      if (!has_both_classes(trials[i])) continue;
      lines[i] = fit_calibration(trials[i]).calibration;
      calibrated.emplace_back(std::move(model.pairs[i])).scorer.calibrate(*lines[i]);
      // A disturbed copy says nothing of how often real people are rejected.
      if (plan_[i].disturbed) std::erase_if(trials[i], std::mem_fn(&Trial::genuine));
    }
    if (calibrated.empty()) {
      throw Error(
          R"(too few subjects to calibrate {}: got {}; add some, or pass {{"calibrate": false}})",
          recipe_.name, population_.subjects.size());
    }
    model.pairs = std::move(calibrated);
    return held_out_score_set(trials, lines, population_.subjects);
  }

  std::string resolved_options() const {
    Json options = Json::object();
    for (const Setting& setting : recipe_.settings) {
      const Json* value = settings_.options().find(setting.name);
      if (setting.recorded && value != nullptr) options[std::string(setting.name)] = *value;
    }
    return options.dump();
  }

  const Recipe& recipe_;
  const Options& given_;
  Job& job_;
  Settings settings_;  // the best so far
  bool symmetric_;
  Population population_;
  std::vector<PlannedPair> plan_;
  std::vector<Round> rounds_;
  std::shared_ptr<CrossValidation> validation_;  // on the crops of settings_
  std::optional<double> cost_;                   // of settings_
};

}  // namespace

Bytes train_recipe(const Recipe& recipe, const Options& options, std::span<const Sample> samples,
                   Job& job) {
  return Trainer(recipe, options, samples, job).run();
}

}  // namespace face::methods
