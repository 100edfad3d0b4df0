// The method `fusion`: combines any trained models, which it then contains (Kim & Kittler, 3.1).
#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "methods/fusion/weights.h"
#include "methods/registry.h"
#include "model/member_source.h"
#include "support/error.h"
#include "training/cross_validation.h"
#include "training/held_out.h"
#include "training/selection.h"

namespace face::methods {
namespace {

std::vector<std::string> member_names(const Options& options) {
  const Json* names = options.find("members");
  const auto is_new_name = [&](const Json& name) {
    return name.is_string() && std::count(names->begin(), names->end(), name) == 1;
  };
  if (names == nullptr || !names->is_array() || names->size() < 2 || names->size() > most_members ||
      !std::all_of(names->begin(), names->end(), is_new_name)) {
    options.reject("members", fmt::format("an array of 2 to {} different models", most_members));
  }
  return names->get<std::vector<std::string>>();
}

std::vector<double> given_weights(const Options& options) {
  const size_t members = member_names(options).size();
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

// A member is too sure of the people that it learnt from, and would get the wrong scale and weight.
void refuse_overlap(const std::string& name, const ModelInfo& member,
                    const std::vector<std::string>& present_names, std::span<const Image> images) {
  std::set<std::string_view> subjects(present_names.begin(), present_names.end());
  std::set<std::string_view> photos;
  for (const TrainedImage& image : member.images) {
    subjects.insert(image.subject);
    photos.insert(image.fingerprint);
  }
  for (const Image& image : images) {
    if (!subjects.contains(image.subject) && !photos.contains(image.fingerprint)) continue;
    throw Error("member {} was trained on {}subject {}; a fusion needs subjects that no member saw",
                quote(name),
                std::ranges::count(member.images, image.subject, &TrainedImage::subject) != 0
                    ? ""
                    : "an image of ",
                quote(image.subject));
  }
}

Evidence ask_members(const std::vector<const Matcher*>& matchers,
                     const std::vector<TrainingImage>& gallery,
                     const std::vector<TrainingImage>& probe, size_t most_impostors, Job& job) {
  const auto labels_of = [](const std::vector<TrainingImage>& images) {
    std::vector<Label> labels(images.size());
    std::ranges::transform(images, labels.begin(), &TrainingImage::label);
    return labels;
  };
  const auto comparisons = choose_comparisons(labels_of(gallery), labels_of(probe), most_impostors);
  Evidence evidence{.scores = Matrix(matchers.size(), comparisons.size())};
  for (const auto [i, j] : comparisons) {
    evidence.trials.push_back({0, gallery[i].label.subject, probe[j].label.subject});
  }
  for (Index member = 0; member < std::ssize(matchers); ++member) {
    const Matcher& matcher = *matchers[member];
    const auto templates_of = [&](const std::vector<TrainingImage>& images, Side side) {
      std::vector<std::vector<float>> templates(images.size());
      job.for_each(images.size(),
                   [&](size_t i) { templates[i] = matcher.encode(*images[i].image, side); });
      return templates;
    };
    const auto galleries = templates_of(gallery, Side::gallery);
    const auto probes = templates_of(probe, Side::probe);
    for (Index trial = 0; trial < std::ssize(comparisons); ++trial) {
      job.check();
      const auto [i, j] = comparisons[trial];
      evidence.scores(member, trial) = matcher.score(galleries[i].data(), probes[j].data());
    }
  }
  return evidence;
}

Evidence pooled(const std::vector<Evidence>& pairs) {
  Evidence all;
  for (const Evidence& evidence : pairs) {
    if (evidence.trials.empty()) continue;
    std::ranges::copy(evidence.trials, std::back_inserter(all.trials));
    all.scores.conservativeResize(evidence.scores.rows(), std::ssize(all.trials));
    all.scores.rightCols(evidence.scores.cols()) = evidence.scores;
  }
  return all;
}

class FusionLearner final : public Learner {
 public:
  FusionLearner(const TrainingRequest& request, Settings settings)
      : settings_(std::move(settings)),
        names_(member_names(request.options)),
        weights_(given_weights(request.options)) {
    for (const std::string& name : names_) {
      const Bytes& blob = blobs_.emplace_back(request.find_model(name));
      if (headers_.emplace_back(open_model(blob).info).kind != ModelKind::verifier) {
        throw Error("member {} is a detector; expected a verifier", quote(name));
      }
      if (fusion_depth(blob) >= deepest_fusion) {
        throw Error("member {} already nests fusions {} deep, which is the limit", quote(name),
                    deepest_fusion);
      }
      subjects_.push_back(request.find_subjects(name));
      members_.push_back(load_verifier(blob, request.permissions));
    }
  }

  Traits traits() const override { return {needs_of(members_)}; }

  // A fusion learns only a few numbers for each pair of views.
  std::vector<Image> choose(std::vector<Image> images, Job& /*job*/) override {
    for (size_t i = 0; i < names_.size(); ++i)
      refuse_overlap(names_[i], headers_[i], subjects_[i], images);
    return select_images(std::move(images),
                         {.images = 2500, .images_per_pose = 4, .subjects_with_one = 200},
                         settings_.integer("seed"));
  }

  TrialsByPair learn(const Population& population, std::span<const PlannedPair> plan,
                     Job& job) override {
    views_ = population.views;
    plan_ = plan;
    const std::vector<Evidence> evidence = gather_evidence(population, job);
    fit_combiners(evidence);
    if (!settings_.flag("calibrate")) return {};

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

  Settings describe(const Lines& lines, ModelInfo& info) const override {
    std::set<std::pair<std::string, std::string>> seen;
    for (const ModelInfo& member : headers_) {
      for (const auto& [subject, fingerprint, inherited] : member.images) {
        if (seen.emplace(subject, fingerprint).second)
          info.images.push_back({subject, fingerprint, true});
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
    return settings_;
  }

  void write(const Lines& lines, ByteWriter& writer) const override {
    write_fusion(writer, blobs_, views_, kept(lines));
  }

 private:
  bool learns_weights() const { return settings_.choice("rule") == "weighted" && weights_.empty(); }

  // None for a pair of views that some member does not serve.
  std::vector<Evidence> gather_evidence(const Population& population, Job& job) const {
    const size_t impostors = std::max<size_t>(4000, most_held_out_scores / plan_.size());
    std::vector<Evidence> evidence(plan_.size());
    const auto score_pair = [&](size_t i) {
      const ViewPair pair = plan_[i].views;
      const std::vector<const Matcher*> matchers = matchers_for(members_, views_, pair);
      if (matchers.empty()) return;
      evidence[i] = ask_members(matchers, population.images[pair.gallery],
                                population.images[pair.probe], impostors, job);
    };
    job.for_each(plan_.size(), score_pair, "scoring");
    return evidence;
  }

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
  std::vector<std::string> names_;
  std::vector<double> weights_;
  std::vector<Bytes> blobs_;
  std::vector<ModelInfo> headers_;
  std::vector<std::vector<std::string>> subjects_;
  Members members_;
  ViewTable views_;
  std::span<const PlannedPair> plan_;
  std::vector<std::optional<Combiner>> combiners_;  // of each planned pair
};

}  // namespace

Method fusion() {
  std::vector<std::string_view> rules(Combiner::choices.size());
  std::ranges::transform(Combiner::choices, rules.begin(), &Combiner::Choice::name);
  return {.name = fusion_name,
          .settings = with_common_settings(
              {free_setting("members", member_names), choice_setting("rule", rules),
               free_setting("weights", given_weights), report_setting()}),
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
