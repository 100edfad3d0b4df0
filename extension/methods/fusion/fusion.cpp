#include "methods/fusion/fusion.h"

#include <algorithm>
#include <limits>
#include <set>

#include <nlohmann/json.hpp>

#include "methods/envelope.h"
#include "methods/framework/held_out.h"
#include "methods/framework/plan.h"
#include "methods/framework/recipe.h"
#include "methods/framework/selection.h"
#include "methods/fusion/evidence.h"
#include "methods/stored_network.h"
#include "support/error.h"

namespace face::methods {
namespace {

// A fusion learns a few numbers for each pair of views.
constexpr SelectionLimits limits{.images = 2500, .images_per_pose = 4, .subjects_with_one = 200};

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

std::vector<double> given_weights(const Options& options, size_t members) {
  const Json* weights = options.find("weights");
  if (weights == nullptr) return {};
  const auto is_weight = [](const Json& one) { return one.is_number() && one >= 0 && one <= 1e6; };
  if (!weights->is_array() || weights->size() != members ||
      !std::all_of(weights->begin(), weights->end(), is_weight) ||
      *std::max_element(weights->begin(), weights->end()) == 0) {
    options.reject("weights", fmt::format("{} numbers from 0 to a million, not all zero", members));
  }
  return weights->get<std::vector<double>>();
}

struct FusionSettings {
  std::vector<std::string> members;
  std::vector<double> weights;
  std::string rule_name;
  bool calibrate;
  int64_t seed;

  // `learnt` is a report in the resolved options, allowed so that they can be passed back.
  explicit FusionSettings(const Options& options)
      : members(member_names(options)),
        weights(given_weights(options, members.size())),
        rule_name(options.choice("rule", fusion_rule_names()).value_or("weighted")),
        calibrate(options.flag("calibrate").value_or(true)),
        seed(options.integer("seed", 0, std::numeric_limits<int>::max()).value_or(0)) {
    options.allow_only(
        {"calibrate", "learnt", "members", "pairs", "rule", "seed", "tune", "weights"});
    options.flag("tune");
    check_pairs_option(options);
    if (!weights.empty() && rule() != FusionRule::weighted) {
      options.reject("rule", "weighted, since 'weights' are given");
    }
  }

  FusionRule rule() const {
    const auto names = fusion_rule_names();
    return static_cast<FusionRule>(std::ranges::find(names, rule_name) - names.begin());
  }

  bool learns_weights() const { return rule() == FusionRule::weighted && weights.empty(); }
};

struct Ingredients {
  std::vector<Bytes> blobs;
  std::vector<ModelInfo> infos;
  Members verifiers;
};

Ingredients find_members(const TrainingRequest& request) {
  Ingredients found;
  for (const std::string& name : member_names(request.options)) {
    const Bytes& blob = found.blobs.emplace_back(request.find_model(name));
    if (found.infos.emplace_back(describe_model(blob)).method == detector_method) {
      throw Error("member {} is a detector; expected a verifier", quote(name));
    }
    if (fusion_depth(blob) >= deepest_fusion) {
      throw Error("member {} already nests fusions {} deep, which is the limit", quote(name),
                  deepest_fusion);
    }
    found.verifiers.push_back(load_verifier(blob, request.permissions));
  }
  return found;
}

// A member is too sure of the people that it learnt from, and would get the wrong scale and weight.
void refuse_overlap(const std::string& name, const ModelInfo& member,
                    std::span<const Sample> samples) {
  std::set<std::string_view> subjects;
  std::set<std::string_view> photos;
  for (const TrainedImage& image : member.images) {
    subjects.insert(image.subject);
    photos.insert(image.fingerprint);
  }
  for (const Sample& sample : samples) {
    if (!subjects.contains(sample.subject) && !photos.contains(sample.fingerprint)) continue;
    throw Error("member {} was trained on {}subject {}; a fusion needs subjects that no member saw",
                quote(name), subjects.contains(sample.subject) ? "" : "an image of ",
                quote(sample.subject));
  }
}

std::vector<TrainedImage> inherited_images(const std::vector<ModelInfo>& members) {
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<TrainedImage> images;
  for (const ModelInfo& member : members) {
    for (const TrainedImage& image : member.images) {
      if (!seen.emplace(image.subject, image.fingerprint).second) continue;
      images.push_back({image.subject, image.fingerprint, /*inherited=*/true});
    }
  }
  return images;
}

// A pair of views without genuine trials of its own is scaled and weighted as all are together.
std::map<ViewPair, Combiner> fit_combiners(const std::map<ViewPair, Evidence>& evidence,
                                           const FusionSettings& settings) {
  if (std::ranges::none_of(evidence,
                           [](const auto& pair) { return can_calibrate(pair.second.trials); })) {
    throw Error(
        "too few subjects: a fusion needs at least {} with two images, in poses that all its "
        "members compare",
        min_subjects);
  }
  const auto fit = [&](const Evidence& some) {
    return Combiner::fit(settings.rule(), settings.weights, some);
  };
  const Combiner overall = fit(pooled(evidence));
  std::map<ViewPair, Combiner> combiners;
  for (const auto& [pair, own] : evidence) {
    combiners.emplace(pair, can_calibrate(own.trials) ? fit(own) : overall);
  }
  return combiners;
}

// Drops the pairs that cannot be calibrated, and returns the others' held-out scores.
Bytes calibrate(std::map<ViewPair, Combiner>& combiners,
                const std::map<ViewPair, Evidence>& evidence, const FusionSettings& settings,
                const Population& population, Job& job) {
  std::vector<std::vector<Trial>> trials;
  for (const auto& [pair, own] : evidence) {
    job.check();
    const Combiner& combiner = combiners.at(pair);
    trials.push_back(settings.learns_weights() && can_calibrate(own.trials)
                         ? combiner.combine_held_out(own, settings.seed)
                         : combiner.combine(own));
  }
  const std::vector<std::optional<Calibration>> lines = calibrate_pairs(trials);
  auto line = lines.begin();
  for (const auto& [pair, own] : evidence) {
    if (*line) {
      combiners.at(pair).calibration = **line;
    } else {
      combiners.erase(pair);
    }
    ++line;
  }
  return held_out_score_set(trials, lines, population.subjects);
}

std::string resolved_options(const Options& given, const FusionSettings& settings,
                             const ViewTable& views,
                             const std::map<ViewPair, Combiner>& combiners) {
  Json options = Json::parse(given.dump());
  options.update(
      {{"rule", settings.rule_name}, {"calibrate", settings.calibrate}, {"seed", settings.seed}});
  options.erase("learnt");
  for (const auto& [pair, combiner] : combiners) {
    if (!settings.learns_weights()) break;
    Json weights;
    for (const Combiner::Input& input : combiner.inputs) weights.push_back(input.weight);
    options["learnt"].push_back({{"gallery", views.poses()[pair.gallery].name},
                                 {"probe", views.poses()[pair.probe].name},
                                 {"weights", weights}});
  }
  return options.dump(-1, ' ', false, Json::error_handler_t::replace);
}

class Fusion final : public Method {
 public:
  std::string_view name() const override { return fusion_name; }

  void check_request(const TrainingRequest& request) const override {
    const FusionSettings checked(request.options);
  }

  bool trains_on_colour(const TrainingRequest& request) const override {
    return any_reads_colour(find_members(request).verifiers);
  }

  Bytes train(const TrainingRequest& request, std::span<const Sample> samples,
              Job& job) const override {
    const FusionSettings settings(request.options);
    const Ingredients members = find_members(request);
    for (size_t i = 0; i < members.infos.size(); ++i) {
      refuse_overlap(settings.members[i], members.infos[i], samples);
    }

    const auto usable = [&](const vision::Face& face) {
      return all_can_read(members.verifiers, face);
    };
    const std::vector<Sample> selected = select_samples(samples, usable, limits, settings.seed);
    if (selected.empty()) {
      throw Error("none of the {} images has the face or vector that every member needs",
                  samples.size());
    }
    const Population population = gather_population(selected, usable);
    const auto evidence = gather_evidence(members.verifiers, population, request.options, job);
    std::map<ViewPair, Combiner> combiners = fit_combiners(evidence, settings);

    ModelInfo info{.method = std::string(fusion_name),
                   .requested_options = request.options.dump(),
                   .images = population.trained_images()};
    std::ranges::copy(inherited_images(members.infos), std::back_inserter(info.images));
    if (settings.calibrate) {
      info.held_out_scores = calibrate(combiners, evidence, settings, population, job);
    }
    info.options = resolved_options(request.options, settings, population.views, combiners);

    ByteWriter writer = begin_model(info);
    write_fusion(writer, members.blobs, population.views, combiners);
    return std::move(writer).seal();
  }

  std::shared_ptr<const Verifier> load(const ModelInfo& /*info*/, ByteReader& payload,
                                       const Permissions& permissions) const override {
    return read_fusion(payload, permissions);
  }
};

}  // namespace

std::unique_ptr<const Method> fusion_method() { return std::make_unique<const Fusion>(); }

}  // namespace face::methods
