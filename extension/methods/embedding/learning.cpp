#include "methods/embedding/learning.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "methods/embedding/contest.h"
#include "methods/embedding/pose_space.h"
#include "methods/framework/cross_validation.h"
#include "methods/framework/held_out.h"

namespace face::methods {
namespace {

constexpr size_t fewest_impostors_per_fold = 1000;

View view_of_vectors(const std::vector<Member>& members) {
  View view;
  auto store = std::make_shared<Eigen::MatrixXf>(members.front().sample->face->vector.size(),
                                                 members.size());
  for (const Member& member : members) {
    std::ranges::copy(member.sample->face->vector, store->col(view.size()).data());
    view.columns.push_back(static_cast<int>(view.size()));
    view.labels.push_back(member.label);
  }
  view.store = std::move(store);
  return view;
}

struct Split {
  std::vector<View> training;
  std::vector<View> held_out;

  Split(const std::vector<View>& views, const Fold& fold) {
    for (const View& all : views) {
      training.push_back({.store = all.store});
      held_out.push_back({.store = all.store});
      for (Index i = 0; i < all.size(); ++i) {
        View& part = fold[all.labels[i].subject] ? held_out.back() : training.back();
        part.labels.push_back(all.labels[i]);
        part.columns.push_back(all.columns[i]);
      }
    }
  }
};

class Learner {
 public:
  Learner(const Population& population, const Options& options, const LearningSettings& settings,
          Job& job)
      : population_(population), settings_(settings), job_(job) {
    for (const auto& members : population.members) views_.push_back(view_of_vectors(members));
    for (const Round& round : make_rounds(population, settings.seed)) {
      for (const Fold& fold : round) splits_.emplace_back(views_, fold);
    }
    for (const PlannedPair& pair : plan_pairs(population, options, /*symmetric=*/true)) {
      pairs_.push_back({pair.views});
    }
  }

  Learning run() {
    job_.for_each(pairs_.size(), [&](size_t i) {
      for (const Split& split : splits_) add_trials(cosine(), split, pairs_[i], pairs_[i].cosine);
    });
    hold_contests();

    std::vector<std::vector<Trial>> trials;
    for (const Pair& pair : pairs_) trials.push_back(pair.best_trials());
    if (std::ranges::none_of(trials, can_calibrate)) {
      const std::vector<std::optional<Calibration>> unchanged(trials.size(), Calibration{});
      return {.held_out_scores = held_out_score_set(trials, unchanged, population_.subjects),
              .report = "[]"};
    }
    const auto lines = calibrate_pairs(trials);
    return {scorers(lines), held_out_score_set(trials, lines, population_.subjects), report()};
  }

 private:
  struct Pair {
    ViewPair views;
    std::vector<Trial> cosine;
    std::vector<std::vector<Trial>> candidates;  // one for each shrinkage, if they were tried
    std::optional<size_t> winner;

    const std::vector<Trial>& best_trials() const { return winner ? candidates[*winner] : cosine; }
  };

  PairModel cosine() const { return cosine_model(views_.front().store->rows()); }

  PoseSpace space_of(std::span<const View> views) const {
    return {views, settings_.rank, static_cast<uint64_t>(settings_.seed), job_};
  }

  void add_trials(const PairModel& model, const Split& split, const Pair& pair,
                  std::vector<Trial>& trials) const {
    const size_t impostors = std::max(fewest_impostors_per_fold,
                                      most_held_out_scores / (pairs_.size() * splits_.size()));
    std::ranges::copy(compare_views(Scorer(model), split.held_out[pair.views.gallery],
                                    split.held_out[pair.views.probe], impostors, job_),
                      std::back_inserter(trials));
  }

  // Where cosine makes no error, nothing can be shown to beat it.
  void hold_contests() {
    std::vector<Pair*> open;
    for (Pair& pair : pairs_) {
      if (!can_calibrate(pair.cosine) || equal_error_rate(pair.cosine) == 0) continue;
      pair.candidates.resize(settings_.shrinkages.size());
      open.push_back(&pair);
    }
    if (open.empty()) return;
    for (const Split& split : splits_) {
      const PoseSpace space = space_of(split.training);
      const auto try_pair = [&](size_t i) {
        const std::vector<PairModel> models = space.fit(open[i]->views, settings_.shrinkages);
        for (size_t k = 0; k < models.size(); ++k) {
          add_trials(models[k], split, *open[i], open[i]->candidates[k]);
        }
      };
      job_.for_each(open.size(), try_pair, "tuning");
    }
    job_.for_each(open.size(), [&](size_t i) {
      open[i]->winner = winner_over_cosine(open[i]->cosine, open[i]->candidates);
    });
  }

  Scorer cosine_over_all_pairs() const {
    std::vector<Trial> pooled;
    for (const Pair& pair : pairs_) std::ranges::copy(pair.cosine, std::back_inserter(pooled));
    Scorer scorer(cosine());
    scorer.calibrate(fit_calibration(pooled).calibration);
    return scorer;
  }

  PoseScorers scorers(std::span<const std::optional<Calibration>> lines) const {
    PoseScorers learnt{population_.views, cosine_over_all_pairs()};
    std::optional<PoseSpace> space;
    for (size_t i = 0; i < pairs_.size(); ++i) {
      job_.check();
      if (!lines[i]) continue;
      const Pair& pair = pairs_[i];
      Scorer scorer(cosine());
      if (pair.winner) {
        if (!space) space = space_of(views_);
        scorer = Scorer(space->fit(pair.views, {&settings_.shrinkages[*pair.winner], 1}).front());
        scorer.condition(views_[pair.views.gallery], views_[pair.views.probe]);
      }
      scorer.calibrate(*lines[i]);
      learnt.pairs.emplace(pair.views, std::move(scorer));
    }
    return learnt;
  }

  std::string report() const {
    Json rows = Json::array();
    for (const Pair& pair : pairs_) {
      if (!can_calibrate(pair.cosine)) continue;
      rows.push_back(
          {{"gallery", population_.views.poses()[pair.views.gallery].name},
           {"probe", population_.views.poses()[pair.views.probe].name},
           {"shrinkage", pair.winner ? Json(settings_.shrinkages[*pair.winner]) : Json()},
           {"eer", equal_error_rate(pair.best_trials())},
           {"cosine_eer", equal_error_rate(pair.cosine)}});
    }
    return rows.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  const Population& population_;
  const LearningSettings& settings_;
  Job& job_;
  std::vector<View> views_;
  std::vector<Split> splits_;
  std::vector<Pair> pairs_;
};

}  // namespace

Learning learn_from_vectors(const Population& population, const Options& options,
                            const LearningSettings& settings, Job& job) {
  return Learner(population, options, settings, job).run();
}

}  // namespace face::methods
