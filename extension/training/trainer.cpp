#include "training/trainer.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "training/held_out.h"
#include "training/references.h"

namespace face::methods {
namespace {

std::string resolved_options(const Method& method, const Settings& settings,
                             const ModelInfo& info) {
  Json options = info.options.empty() ? Json::object() : Json::parse(info.options);
  for (const Setting& setting : method.settings) {
    const Json* value = settings.options().find(setting.name);
    if (setting.recorded && value != nullptr) options[std::string(setting.name)] = *value;
  }
  return dump_json(options);
}

HeldOutTrials hand_out(const TrialsByPair& trials, const Lines& lines, const Population& population,
                       std::span<const PlannedPair> plan, bool symmetric) {
  if (!has_real_pair(plan)) return {};
  HeldOutTrials all{population.subjects, std::vector<std::string>(population.photos)};
  for (const std::vector<TrainingImage>& view : population.images) {
    for (const TrainingImage& entry : view)
      all.photos[entry.label.photo] = entry.image->fingerprint;
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i]) continue;
    for (Trial trial : trials[i]) {
      trial.score = (*lines[i])(trial.score);
      all.trials.push_back(trial);
      if (!symmetric || plan[i].views.gallery == plan[i].views.probe) continue;
      std::swap(trial.gallery_subject, trial.probe_subject);
      std::swap(trial.gallery_photo, trial.probe_photo);
      all.trials.push_back(trial);
    }
  }
  return all;
}

}  // namespace

std::vector<TrainedPair> calibrated(std::span<const TrainedPair> pairs, const Lines& lines) {
  std::vector<TrainedPair> kept;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (lines[i]) kept.emplace_back(pairs[i]).scorer.calibrate(*lines[i]);
  }
  return kept;
}

std::vector<Setting> with_common_settings(std::vector<Setting> own) {
  own.insert(own.begin(), {integer_setting("seed", 0, 0, std::numeric_limits<int>::max()),
                           flag_setting("tune", true), flag_setting("calibrate", true),
                           free_setting("pairs", check_pairs_option)});
  return own;
}

Settings checked_settings(const Method& method, const Options& options) {
  std::vector<std::string_view> names(std::from_range,
                                      method.settings | std::views::transform(&Setting::name));
  std::ranges::sort(names);
  options.allow_only(names);
  Json values = Json::object();
  for (const Setting& setting : method.settings) {
    setting.check(options);
    const Json* value = options.find(setting.name);
    values[std::string(setting.name)] = value != nullptr ? *value : Json::parse(setting.fixed);
    if (value == nullptr && setting.implied != nullptr) {
      values[std::string(setting.name)] = setting.implied(options);
    }
  }
  return Settings(Options(std::move(values)));
}

Trainer::Trainer(const Method& method, const TrainingRequest& request)
    : method_(method),
      given_(request.options),
      fixed_(checked_settings(method, given_)),
      held_out_(request.held_out),
      learner_(method.start(request, fixed_)) {}

Bytes Trainer::train(std::vector<Image> images, Job& job) && {
  const Learner::Traits traits = learner_->traits();
  const size_t offered = images.size();
  std::erase_if(images, [&](const Image& image) {
    return image.subject.empty() || !traits.needs.met_by(image);
  });
  if (images.empty() && traits.needs.vector) {
    throw Error(
        "none of the {} images has a vector{}; add some with face_add_vector, or name a stored "
        "network in the option 'network'",
        offered, traits.needs.photo ? " and a face" : "");
  }
  images = learner_->choose(std::move(images), job);
  const Population population = gather_population(images);
  if (population.images.empty() && !traits.works_untrained) {
    throw Error(
        "too few subjects: training needs at least {} in one pose, and got {} in all, in {} "
        "images with a usable face out of {}",
        min_subjects, population.subjects.size(), images.size(), offered);
  }

  ModelInfo info{.method = std::string(method_.name),
                 .features = method_.features,
                 .requested_options = given_.dump(),
                 .images = population.trained_images()};
  std::vector<PlannedPair> plan;
  Lines lines;
  if (!population.images.empty()) {
    plan = plan_pairs(population, given_, traits.symmetric);
    for (PlannedPair& pair : plan) pair.needs_stand_ins &= traits.uses_stand_ins;
    TrialsByPair trials = learner_->learn(population, plan, job);
    lines = calibrate(trials, population, plan, info);
    if (held_out_ != nullptr)
      *held_out_ = hand_out(trials, lines, population, plan, traits.symmetric);
  }
  if (traits.needs.photo && !info.held_out_scores.empty()) {
    // Tuning may have changed what the method sees.
    info.reference_rule = learn_references(population, learner_->traits().needs, job).serialise();
  }
  const Settings chosen = learner_->describe(lines, info);
  info.options = resolved_options(method_, chosen, info);
  ByteWriter writer = begin_model(info);
  learner_->write(lines, writer);
  return std::move(writer).seal();
}

Lines Trainer::calibrate(TrialsByPair& trials, const Population& population,
                         std::span<const PlannedPair> plan, ModelInfo& info) const {
  Lines lines(plan.size(), Calibration{});
  if (!fixed_.flag("calibrate")) return lines;
  const bool can = std::ranges::any_of(trials, can_calibrate);
  if (!can && !learner_->traits().works_untrained) {
    throw Error(
        R"(too few subjects to calibrate {}: got {}; add some, or pass {{"calibrate": false}})",
        method_.name, population.subjects.size());
  }
  if (can) {
    lines = calibrate_pairs(trials);
    let_photos_match_themselves(trials, learner_->self_scores(), lines);
  }
  // Stand-ins say nothing of how often real people are rejected.
  if (!has_real_pair(plan)) {
    for (std::vector<Trial>& some : trials) std::erase_if(some, std::mem_fn(&Trial::genuine));
  }
  info.held_out_scores = held_out_score_set(trials, lines, population.subjects);
  return can ? lines : Lines();
}

}  // namespace face::methods
