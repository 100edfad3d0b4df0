#include "methods/embedding/embedding.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "methods/embedding/learning.h"
#include "methods/envelope.h"
#include "methods/framework/plan.h"
#include "methods/framework/recipe.h"
#include "methods/framework/selection.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr int default_rank = 128;
constexpr int highest_rank = 512;
constexpr double fixed_shrinkage = 0.5;
constexpr double least_shrinkage = 0.001;

LearningSettings settings_of(const Options& options) {
  LearningSettings settings{
      .shrinkages = {1, 0.9, fixed_shrinkage, 0.15, 0.02},
      .rank = static_cast<int>(options.integer("rank", 1, highest_rank).value_or(default_rank)),
      .seed = static_cast<int>(
          options.integer("seed", 0, std::numeric_limits<int>::max()).value_or(0))};
  const std::optional<double> shrinkage = options.number("shrinkage", least_shrinkage, 1);
  if (!options.flag("tune").value_or(true) || shrinkage) {
    settings.shrinkages = {shrinkage.value_or(fixed_shrinkage)};
  }
  return settings;
}

// Training takes a few seconds and a few hundred megabytes, however many vectors there are.
SelectionLimits limits_for(const VectorSource& source) {
  constexpr size_t most_numbers = 6'000'000;
  return {.images = std::clamp<size_t>(most_numbers / source.dimensions(), 100, 12'000),
          .images_per_pose = 6,
          .subjects_with_one = 200};
}

VectorSource stored_network(const TrainingRequest& request, const std::string& name) {
  const Bytes blob = request.find_model(name);
  OpenModel model = open_model(blob);
  if (model.info.method == embedding_name) {
    VectorSource source = VectorSource::read(model.payload, request.permissions);
    if (source.runs_network()) return source;
  }
  request.options.reject("network", "the name of a stored recognition network");
}

// Every vector is checked, so that a fault does not hide among those that training passes over.
VectorSource stored_vectors(std::span<const Sample> samples, Job& job) {
  std::optional<VectorSource> source;
  for (const Sample& sample : samples) {
    if (!sample.face || sample.face->vector.empty()) continue;
    job.check();
    if (!source) source.emplace(sample.face->vector.size());
    try {
      source->unit_vector(*sample.face);
    } catch (const Error& error) {
      throw Error("subject {}: {}", quote(sample.subject), error.what());
    }
  }
  if (!source) {
    throw Error(
        "none of the {} images has a vector; add some with face_add_vector, or name a stored "
        "network in the option 'network'",
        samples.size());
  }
  return std::move(*source);
}

// A pose with too few subjects to be a view would leave its vectors out, where a vector without a
// pose still gives trials.
void forget_rare_poses(std::vector<vision::Face>& faces, std::span<const Sample> samples) {
  std::map<std::string, std::set<std::string_view>> subjects;
  for (size_t i = 0; i < faces.size(); ++i) subjects[faces[i].pose.name].insert(samples[i].subject);
  const auto is_rare = [&](const vision::Face& face) {
    return subjects[face.pose.name].size() < min_subjects;
  };
  const bool all_rare = std::ranges::all_of(faces, is_rare);
  for (vision::Face& face : faces) {
    if (all_rare || (is_rare(face) && !face.pose.angles)) face.pose = {};
  }
}

// The same samples, with nothing in their faces but pose, landmarks and unit vector.
std::vector<Sample> embedded(std::vector<Sample> samples, const VectorSource& source, Job& job) {
  std::vector<vision::Face> faces(samples.size());
  const auto embed = [&](size_t i) {
    const vision::Face& face = *samples[i].face;
    faces[i] = {.pose = face.pose, .landmarks = face.landmarks, .vector = source.unit_vector(face)};
  };
  job.for_each(samples.size(), embed, "embedding");
  forget_rare_poses(faces, samples);
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i].face = std::make_shared<const vision::Face>(std::move(faces[i]));
  }
  return samples;
}

// Nothing if the subjects are too few, which leaves plain cosine.
std::optional<Population> population_of(std::span<const Sample> samples) {
  try {
    return gather_population(samples, [](const vision::Face&) { return true; });
  } catch (const Error&) {
    return std::nullopt;
  }
}

class Embedding final : public Method {
 public:
  std::string_view name() const override { return embedding_name; }

  // `learnt` is a report in the resolved options, allowed so that they can be passed back.
  void check_request(const TrainingRequest& request) const override {
    const Options& options = request.options;
    options.allow_only(
        {"calibrate", "learnt", "network", "pairs", "rank", "seed", "shrinkage", "tune"});
    options.flag("calibrate");
    options.text("network");
    check_pairs_option(options);
    settings_of(options);
  }

  bool trains_on_colour(const TrainingRequest& request) const override {
    return request.options.has("network");
  }

  Bytes train(const TrainingRequest& request, std::span<const Sample> samples,
              Job& job) const override {
    const Options& options = request.options;
    const std::optional<std::string> network = options.text("network");
    EmbeddingModel model{network ? stored_network(request, *network)
                                 : stored_vectors(samples, job)};
    ModelInfo info{.method = std::string(embedding_name), .requested_options = options.dump()};
    const LearningSettings settings = settings_of(options);

    Learning learning{.report = "[]"};
    if (options.flag("calibrate").value_or(true)) {
      const auto usable = [&](const vision::Face& face) { return model.source.can_read(face); };
      const std::vector<Sample> vectors =
          embedded(select_samples(samples, usable, limits_for(model.source), settings.seed),
                   model.source, job);
      if (const auto population = population_of(vectors)) {
        learning = learn_from_vectors(*population, options, settings, job);
        info.images = population->trained_images();
      }
    }
    model.learnt = std::move(learning.scorers);
    info.held_out_scores = std::move(learning.held_out_scores);
    info.options = options.with("rank", std::to_string(settings.rank))
                       .with("seed", std::to_string(settings.seed))
                       .with("learnt", learning.report)
                       .dump();

    ByteWriter writer = begin_model(info);
    model.write(writer);
    return std::move(writer).seal();
  }

  std::shared_ptr<const Verifier> load(const ModelInfo& /*info*/, ByteReader& payload,
                                       const Permissions& permissions) const override {
    return make_verifier(EmbeddingModel::read(payload, permissions));
  }
};

}  // namespace

std::unique_ptr<const Method> embedding_method() { return std::make_unique<const Embedding>(); }

}  // namespace face::methods
