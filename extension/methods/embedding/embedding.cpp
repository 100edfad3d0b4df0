// The method `embedding`: compares the vectors of a recognition network, run here or elsewhere.
// Each pair of poses keeps cosine, unless the model of pose_space.h surely beats it on held-out
// subjects.
#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "methods/embedding/contest.h"
#include "methods/embedding/pose_space.h"
#include "model/vector_source.h"
#include "support/error.h"
#include "training/cross_validation.h"
#include "training/held_out.h"
#include "training/selection.h"

namespace face::methods {
namespace {

constexpr double fixed_shrinkage = 0.5;

// Cosine, or with a `shrinkage` the pose-pair model.
PairModel fit_embedding(const TrainingSet& training, ViewPair pair) {
  const Settings& settings = training.settings;
  if (!settings.options().has("shrinkage")) return cosine_model(training.input().length());
  const PoseSpace& space = training.shared([&] {
    return PoseSpace(training.views, settings.integer("rank"), settings.integer("seed"),
                     training.job);
  });
  return space.fit(pair, settings.number("shrinkage"));
}

// A pose with too few subjects to be a view would leave its vectors out, where a vector without a
// pose still gives trials.
void forget_rare_poses(std::vector<Image>& images) {
  std::map<std::string, std::set<std::string_view>> subjects;
  for (const Image& image : images) subjects[image.pose.name].insert(image.subject);
  const auto is_rare = [&](const Image& image) {
    return subjects[image.pose.name].size() < min_subjects;
  };
  const bool all_rare = std::ranges::all_of(images, is_rare);
  for (Image& image : images) {
    if (all_rare || (is_rare(image) && !image.pose.angles)) image.pose = {};
  }
}

class EmbeddingLearner final : public Learner {
 public:
  EmbeddingLearner(const TrainingRequest& request, Settings settings)
      : settings_(std::move(settings)), vectors_(request.options.text("vectors").value_or("")) {
    if (settings_.flag("cohort") && !settings_.flag("calibrate")) {
      request.options.reject("cohort", "false, since without 'calibrate' nothing is learnt");
    }
    const std::optional<std::string> name = request.options.text("network");
    if (!name) return;
    if (request.options.has("vectors")) request.options.reject("vectors", "none, with a 'network'");
    const Bytes blob = request.find_model(*name);
    auto [info, payload] = open_model(blob);
    if (info.method == request.method)
      source_.emplace(VectorSource::read(payload, request.permissions));
    if (!source_ || !source_->runs_network()) {
      request.options.reject("network", "the name of a stored recognition network");
    }
  }

  Traits traits() const override {
    return {source_ ? source_->needs() : Needs{.vector = true, .sources = {vectors_}},
            /*symmetric=*/true,
            /*uses_stand_ins=*/false, /*works_untrained=*/true};
  }

  std::vector<Image> choose(std::vector<Image> images, Job& job) override {
    if (!source_) check_stored_vectors(images, job);
    if (!settings_.flag("calibrate")) return {};
    // So that training takes a few seconds and a few hundred megabytes, however many there are.
    constexpr size_t most_numbers = 6'000'000;
    images = select_images(
        std::move(images),
        {.images = std::clamp<size_t>(most_numbers / source_->dimensions(), 100, 12'000),
         .images_per_pose = 6,
         .subjects_with_one = 200},
        settings_.integer("seed"));
    job.for_each(
        images.size(), [&](size_t i) { images[i].vector = source_->unit_vector(images[i]); },
        "embedding");
    forget_rare_poses(images);
    return images;
  }

  TrialsByPair learn(const Population& population, std::span<const PlannedPair> plan,
                     Job& job) override {
    const std::vector<Round> rounds = make_rounds(population, settings_.integer("seed"));
    size_t folds = 0;
    for (const Round& round : rounds) folds += round.size();
    const Recipe recipe{.fit = fit_embedding,
                        .baselines = {.floor = 0, .floor_within_view = 0},
                        .pools_views = true};
    CrossValidation validation(
        {recipe, population, plan}, rounds,
        std::max<size_t>(1000, most_held_out_scores / (plan.size() * folds)));
    const Corpus& corpus = validation.corpus();
    const auto trials_of = [&](const Options& options) {
      return validation.trials(corpus.all_pairs(), Settings(options), Purpose::comparing, job);
    };
    const Options unlearnt = with_shrinkage({}).options();
    TrialsByPair cosine = trials_of(unlearnt.with("cohort", "false"));
    if (std::ranges::none_of(cosine, can_calibrate)) return cosine;

    TrialsByPair trials = settings_.flag("cohort") ? trials_of(unlearnt) : cosine;
    const std::vector<Settings> chosen = hold_contests(validation, trials, job);
    learnt_ = {population.views, cosine_over_all_pairs(cosine), corpus.fit_all(chosen, job)};
    for (size_t i = 0; i < plan.size(); ++i) {
      if (!can_calibrate(cosine[i])) continue;
      const Json* shrinkage = chosen[i].options().find("shrinkage");
      report_.push_back({{"gallery", population.views.poses()[plan[i].views.gallery].name},
                         {"probe", population.views.poses()[plan[i].views.probe].name},
                         {"shrinkage", shrinkage != nullptr ? *shrinkage : Json()},
                         {"eer", equal_error_rate(trials[i])},
                         {"cosine_eer", equal_error_rate(cosine[i])}});
    }
    return trials;
  }

  Settings describe(const Lines& /*lines*/, ModelInfo& info) const override {
    info.options = dump_json({{"learnt", report_}});
    return settings_;
  }

  void write(const Lines& lines, ByteWriter& writer) const override {
    std::optional<PoseScorers> learnt = learnt_;
    if (learnt) learnt->pairs = calibrated(learnt->pairs, lines);
    write_vector_model(writer, *source_, learnt);
  }

 private:
  // All of them, so that a fault does not hide among those that training passes over.
  void check_stored_vectors(std::span<const Image> images, Job& job) {
    source_.emplace(vector_from(images.front(), vectors_).size(), vectors_);
    for (const Image& image : images) {
      job.check();
      try {
        source_->unit_vector(image);
      } catch (const Error& error) {
        throw Error("subject {}: {}", quote(image.subject), error.what());
      }
    }
  }

  Settings with_shrinkage(const Json& value) const {
    return Settings(settings_.options().with("shrinkage", value.dump()));
  }

  std::vector<double> shrinkages() const {
    if (settings_.options().has("shrinkage")) return {settings_.number("shrinkage")};
    if (!settings_.flag("tune")) return {fixed_shrinkage};
    return {1, 0.9, fixed_shrinkage, 0.15, 0.02};
  }

  // Each pair's settings. `trials` are cosine's, and are replaced where a learnt model beats it.
  std::vector<Settings> hold_contests(CrossValidation& validation, TrialsByPair& trials,
                                      Job& job) const {
    std::map<size_t, Contest> contests;
    for (size_t i = 0; i < trials.size(); ++i) {
      if (can_calibrate(trials[i])) contests.try_emplace(i, trials[i]);
    }
    for (const double shrinkage : shrinkages()) {
      std::vector<size_t> open;
      for (const auto& [pair, contest] : contests) {
        if (contest.admits(shrinkage)) open.push_back(pair);
      }
      TrialsByPair found =
          validation.trials(open, with_shrinkage(shrinkage), Purpose::comparing, job);
      job.for_each(open.size(),
                   [&](size_t i) { contests.at(open[i]).enter({shrinkage, std::move(found[i])}); });
    }
    std::vector<Settings> chosen(trials.size(), with_shrinkage({}));
    job.for_each(trials.size(), [&](size_t i) {
      const Contest::Challenger* winner = contests.contains(i) ? contests.at(i).winner() : nullptr;
      if (winner == nullptr) return;
      chosen[i] = with_shrinkage(winner->shrinkage);
      trials[i] = winner->trials;
    });
    return chosen;
  }

  Scorer cosine_over_all_pairs(const TrialsByPair& cosine) const {
    std::vector<Trial> pooled;
    for (const std::vector<Trial>& some : cosine) pooled.append_range(some);
    Scorer scorer(cosine_model(static_cast<Index>(source_->dimensions())));
    scorer.calibrate(fit_calibration(pooled).calibration);
    return scorer;
  }

  Settings settings_;
  std::string vectors_;  // the source of stored ones
  std::optional<VectorSource> source_;
  std::optional<PoseScorers> learnt_;
  Json report_ = Json::array();  // what each pair of poses uses, and its held-out error
};

}  // namespace

Method embedding() {
  return {
      .name = "embedding",
      .settings = with_common_settings(
          {free_setting("network", [](const Options& options) { options.text("network"); }),
           free_setting("vectors", [](const Options& options) { options.text("vectors"); }),
           free_setting("shrinkage",
                        [](const Options& options) { options.number("shrinkage", 0.001, 1); }),
           integer_setting("rank", 128, 1, 512), flag_setting("cohort", false), report_setting()}),
      .start =
          [](const TrainingRequest& request, const Settings& settings) {
            return std::make_unique<EmbeddingLearner>(request, settings);
          },
      .load = read_vector_model};
}

}  // namespace face::methods
