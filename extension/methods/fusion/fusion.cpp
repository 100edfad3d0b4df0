// The method `fusion`: combines any trained models, which it then contains (Kim & Kittler, 3.1).
#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "methods/fusion/evidence.h"
#include "methods/registry.h"
#include "model/member_source.h"
#include "support/error.h"
#include "training/cross_validation.h"
#include "training/held_out.h"
#include "training/selection.h"

namespace face::methods {
namespace {

std::vector<double> given_weights(const Options& options) {
  const size_t members = member_choices(options).size();
  const Json* weights = options.find("weights");
  if (weights == nullptr) return {};
  const auto is_weight = [](const Json& one) { return one.is_number() && one >= 0 && one <= 1e6; };
  if (!weights->is_array() || weights->size() != members ||
      !std::all_of(weights->begin(), weights->end(), is_weight) ||
      *std::max_element(weights->begin(), weights->end()) == 0) {
    options.reject("weights", fmt::format("{} numbers from 0 to a million, not all zero", members));
  }
  if (options.text("rule").value_or("weighted") != "weighted") {
    options.reject("rule", "weighted, since 'weights' are given");
  }
  return weights->get<std::vector<double>>();
}

class FusionLearner final : public Learner {
 public:
  FusionLearner(const TrainingRequest& request, Settings settings)
      : settings_(std::move(settings)), weights_(given_weights(request.options)) {
    for (const MemberChoice& choice : member_choices(request.options)) {
      members_.emplace_back(choice, request);
    }
  }

  Traits traits() const override {
    Needs needs;
    for (const Member& member : members_) needs = united(needs, member.needs());
    return {needs};
  }

  // A fusion learns only a few numbers for each pair of views.
  std::vector<Image> choose(std::vector<Image> images, Job& job) override {
    std::vector<Image> sample =
        select_images(images, {.images = 2500, .images_per_pose = 4, .subjects_with_one = 200},
                      settings_.integer("seed"));
    for (Member& member : members_) member.prepare(images, sample, job);
    return sample;
  }

  TrialsByPair learn(const Population& population, std::span<const PlannedPair> plan,
                     Job& job) override {
    views_ = population.views;
    plan_ = plan;
    const std::vector<Evidence> evidence = gather_evidence(members_, population, plan, job);
    fit_combiners(evidence);
    if (!settings_.flag("calibrate")) return {};
    self_scores_.resize(plan.size());
    for (size_t i = 0; i < plan.size(); ++i) {
      for (const auto scores : evidence[i].self_scores.colwise()) {
        if (combiners_[i])
          self_scores_[i].push_back((*combiners_[i])({scores.data(), members_.size()}));
      }
    }

    const auto folds =
        folds_for_every_trial(std::ssize(population.subjects), settings_.integer("seed"));
    const auto try_pair = [&](size_t fold, size_t i) {
      if (learns_weights() && can_calibrate(evidence[i].trials)) {
        return held_out_trials(*combiners_[i], evidence[i], folds, fold);
      }
      return fold == 0 && combiners_[i] ? combined_trials(*combiners_[i], evidence[i])
                                        : std::vector<Trial>();
    };
    return cross_validate(folds.size(), plan.size(), try_pair, job, "calibrating");
  }

  std::vector<std::vector<double>> self_scores() const override { return self_scores_; }

  Settings describe(const Lines& lines, ModelInfo& info) const override {
    std::set<std::pair<std::string, std::string>> seen;
    for (const TrainedImage& image : info.images) seen.emplace(image.subject, image.fingerprint);
    Json descriptions;
    for (const Member& member : members_) {
      descriptions.push_back(member.description());
      for (const TrainedImage& image : member.header().images) {
        if (!seen.emplace(image.subject, image.fingerprint).second) continue;
        info.images.push_back({image.subject, image.fingerprint, member.is_stored()});
      }
    }
    Json report;
    for (const auto& [pair, combiner] : kept(lines)) {
      Json weights;
      for (const Combiner::Input& input : combiner.inputs) weights.push_back(input.weight);
      report.push_back({{"gallery", views_.poses()[pair.gallery].name},
                        {"probe", views_.poses()[pair.probe].name},
                        {"weights", weights}});
    }
    if (learns_weights()) info.options = dump_json({{"learnt", report}});
    return Settings(settings_.options().with("members", dump_json(descriptions)));
  }

  void write(const Lines& lines, ByteWriter& writer) const override {
    std::vector<Bytes> blobs(std::from_range, members_ | std::views::transform(&Member::blob));
    write_fusion(writer, blobs, views_, kept(lines));
  }

 private:
  bool learns_weights() const { return settings_.choice("rule") == "weighted" && weights_.empty(); }

  // A pair of views without genuine trials of its own is scaled and weighted as all are together.
  void fit_combiners(const std::vector<Evidence>& evidence) {
    if (std::ranges::none_of(evidence, can_calibrate, &Evidence::trials)) {
      throw Error(
          "too few subjects: a fusion needs at least {} with two images, in poses that all its "
          "members compare",
          min_subjects);
    }
    const auto& choices = Combiner::choices;
    const auto choice =
        std::ranges::find(choices, settings_.choice("rule"), &Combiner::Choice::name) -
        choices.begin();
    const Combiner overall = fit_combiner(choice, weights_, pooled(evidence));
    for (const Evidence& own : evidence) {
      std::optional<Combiner>& combiner = combiners_.emplace_back();
      if (!own.trials.empty())
        combiner = can_calibrate(own.trials) ? fit_combiner(choice, weights_, own) : overall;
    }
  }

  std::map<ViewPair, Combiner> kept(const Lines& lines) const {
    std::map<ViewPair, Combiner> pairs;
    for (size_t i = 0; i < plan_.size(); ++i) {
      if (lines[i] && combiners_[i])
        (pairs[plan_[i].views] = *combiners_[i]).calibration = *lines[i];
    }
    return pairs;
  }

  Settings settings_;
  std::vector<double> weights_;
  std::vector<Member> members_;
  ViewTable views_;
  std::span<const PlannedPair> plan_;
  std::vector<std::optional<Combiner>> combiners_;  // of each planned pair
  std::vector<std::vector<double>> self_scores_;
};

}  // namespace

Method fusion() {
  std::vector<std::string_view> rules(Combiner::choices.size());
  std::ranges::transform(Combiner::choices, rules.begin(), &Combiner::Choice::name);
  return {.name = fusion_name,
          .settings = with_common_settings(
              {free_setting("members", member_choices), choice_setting("rule", rules),
               free_setting("weights", given_weights),
               free_setting("cohort", [](const Options& options) { options.flag("cohort"); }),
               report_setting()}),
          .start =
              [](const TrainingRequest& request, const Settings& settings) {
                return std::make_unique<FusionLearner>(request, settings);
              },
          .load =
              [](ByteReader& payload, const Permissions& permissions) {
                return read_fusion(payload,
                                   [&](ByteView blob) { return load_verifier(blob, permissions); });
              }};
}

}  // namespace face::methods
