// The method `embedding`: compares the vectors of a recognition network, run here or elsewhere.
// Each pair of poses keeps cosine, unless the model of pose_space.h surely beats it on held-out
// subjects.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "methods/embedding/pose_space.h"
#include "metrics/rates.h"
#include "metrics/score_set.h"
#include "model/vector_source.h"
#include "support/error.h"
#include "training/cross_validation.h"
#include "training/held_out.h"
#include "training/paired_test.h"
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

double equal_error_rate(std::span<const Trial> trials) {
  metrics::ScoreSetBuilder scores;
  for (const Trial& trial : trials) scores.add(trial.score, trial.genuine());
  return metrics::eer(std::move(scores).finish()).value();
}

// Adds `sign` times each trial's share of the cross-entropy to its probe's subject.
void add_losses(std::span<const Trial> trials, double sign, std::map<int, double>& losses) {
  const Calibration line = fit_calibration(trials).calibration;
  const auto genuine = static_cast<double>(std::ranges::count_if(trials, &Trial::genuine));
  const double impostor = static_cast<double>(trials.size()) - genuine;
  for (const Trial& trial : trials) {
    const double odds_of_error = trial.genuine() ? -line(trial.score) : line(trial.score);
    const double loss =
        std::max(odds_of_error, 0.0) + std::log1p(std::exp(-std::abs(odds_of_error)));
    losses[trial.probe_subject] += sign * loss / (trial.genuine() ? genuine : impostor);
  }
}

// Both have scored the same held-out trials.
bool beats_cosine(std::span<const Trial> candidate, std::span<const Trial> cosine) {
  std::map<int, double> gains;
  add_losses(cosine, 1, gains);
  add_losses(candidate, -1, gains);
  return equal_error_rate(candidate) < equal_error_rate(cosine) && gains_surely(gains, 2);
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
    CrossValidation validation(
        {fit_embedding, population, plan}, rounds,
        std::max<size_t>(1000, most_held_out_scores / (plan.size() * folds)));
    const Corpus& corpus = validation.corpus();
    TrialsByPair cosine =
        validation.trials(corpus.all_pairs(), with_shrinkage({}), Purpose::comparing, job);
    if (std::ranges::none_of(cosine, can_calibrate)) return cosine;

    TrialsByPair trials = cosine;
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
    struct Challenger {
      double cost = HUGE_VAL;
      double shrinkage = 0;
      std::vector<Trial> trials;
    };
    // Where cosine makes no error, nothing can be shown to beat it.
    std::vector<size_t> open = validation.corpus().all_pairs();
    std::erase_if(open, [&](size_t i) {
      return !can_calibrate(trials[i]) || equal_error_rate(trials[i]) == 0;
    });
    std::vector<Challenger> best(open.size());
    for (const double shrinkage : shrinkages()) {
      TrialsByPair found =
          validation.trials(open, with_shrinkage(shrinkage), Purpose::comparing, job);
      job.for_each(open.size(), [&](size_t i) {
        if (found[i].size() != trials[open[i]].size()) return;
        const double cost = fit_calibration(found[i]).cost;
        if (cost < best[i].cost) best[i] = {cost, shrinkage, std::move(found[i])};
      });
    }
    std::vector<Settings> chosen(trials.size(), with_shrinkage({}));
    job.for_each(open.size(), [&](size_t i) {
      if (best[i].trials.empty() || !beats_cosine(best[i].trials, trials[open[i]])) return;
      chosen[open[i]] = with_shrinkage(best[i].shrinkage);
      trials[open[i]] = std::move(best[i].trials);
    });
    return chosen;
  }

  Scorer cosine_over_all_pairs(const TrialsByPair& cosine) const {
    std::vector<Trial> pooled;
    for (const std::vector<Trial>& some : cosine)
      pooled.insert(pooled.end(), some.begin(), some.end());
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
  return {.name = "embedding",
          .settings = with_common_settings(
              {free_setting("network", [](const Options& options) { options.text("network"); }),
               free_setting("vectors", [](const Options& options) { options.text("vectors"); }),
               free_setting("shrinkage",
                            [](const Options& options) { options.number("shrinkage", 0.001, 1); }),
               integer_setting("rank", 128, 1, 512), report_setting()}),
          .start =
              [](const TrainingRequest& request, const Settings& settings) {
                return std::make_unique<EmbeddingLearner>(request, settings);
              },
          .load = read_vector_model};
}

}  // namespace face::methods
