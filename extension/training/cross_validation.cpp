#include "training/cross_validation.h"

#include <algorithm>
#include <map>

#include "model/scorer.h"
#include "support/error.h"
#include "training/held_out.h"

namespace face::methods {
namespace {

constexpr int most_images_per_subject = 4;

struct Templates {
  Eigen::MatrixXf columns;
  std::vector<Label> labels;
};

Templates make_templates(const Scorer& scorer, const View& view, Side side) {
  Templates templates;
  std::vector<int> columns;
  std::map<int, int> taken;
  for (Index i = 0; i < view.size(); ++i) {
    if (++taken[view.labels[i].subject] > most_images_per_subject) continue;
    templates.labels.push_back(view.labels[i]);
    columns.push_back(view.columns[i]);
  }
  templates.columns = scorer.templates((*view.store)(Eigen::all, columns), side);
  return templates;
}

std::vector<Trial> compare_views(const Scorer& scorer, const View& gallery, const View& probe,
                                 size_t most_impostors, Job& job) {
  job.check();
  const Templates galleries = make_templates(scorer, gallery, Side::gallery);
  job.check();
  const Templates probes = make_templates(scorer, probe, Side::probe);
  const auto comparisons = choose_comparisons(galleries.labels, probes.labels, most_impostors);
  std::vector<Trial> trials;
  trials.reserve(comparisons.size());
  std::vector<std::vector<double>> impostor_scores(probes.labels.size());
  for (const auto [i, j] : comparisons) {
    trials.push_back({scorer.score(galleries.columns.col(i).data(), probes.columns.col(j).data()),
                      galleries.labels[i].subject, probes.labels[j].subject, /*rank=*/1,
                      galleries.labels[i].photo, probes.labels[j].photo});
    if (!trials.back().genuine()) impostor_scores[j].push_back(trials.back().score);
  }
  for (size_t k = 0; k < trials.size(); ++k) {
    if (!trials[k].genuine()) continue;
    for (const double other : impostor_scores[comparisons[k].probe]) {
      trials[k].rank += other >= trials[k].score;
    }
  }
  return trials;
}

}  // namespace

TrialsByPair cross_validate(size_t folds, size_t pairs,
                            const std::function<std::vector<Trial>(size_t, size_t)>& try_pair,
                            Job& job, std::string_view stage,
                            const std::function<void(size_t)>& finish) {
  TrialsByPair found(folds * pairs);
  const auto try_fold = [&](size_t fold) {
    job.for_each(pairs, [&](size_t pair) { found[fold * pairs + pair] = try_pair(fold, pair); });
    if (finish) finish(fold);
  };
  job.for_each(folds, try_fold, stage);
  TrialsByPair by_pair(pairs);
  for (size_t i = 0; i < found.size(); ++i) {
    by_pair[i % pairs].append_range(found[i]);
  }
  return by_pair;
}

CrossValidation::CrossValidation(Corpus corpus, std::span<const Round> rounds,
                                 size_t impostors_per_fold)
    : corpus_(std::move(corpus)),
      first_round_size_(rounds.front().size()),
      impostors_per_fold_(impostors_per_fold) {
  for (const Round& round : rounds) {
    for (const Fold& held_out : round) {
      splits_.push_back(
          {corpus_.subset([&](const Label& label) { return !held_out[label.subject]; }),
           corpus_.subset([&](const Label& label) {
             return held_out[label.subject] && !label.is_mirrored();
           })});
    }
  }
}

TrialsByPair CrossValidation::trials(std::span<const size_t> pairs, const Settings& settings,
                                     Purpose purpose, Job& job) {
  const auto try_pair = [&](size_t fold, size_t i) -> std::vector<Trial> {
    const Split& split = splits_[fold];
    if (!split.training.can_fit(pairs[i])) return {};
    try {
      const Scorer scorer(split.training.fit(pairs[i], settings, *split.memo, job));
      return compare_views(scorer, split.held_out.scored_images(pairs[i], Side::gallery),
                           split.held_out.scored_images(pairs[i], Side::probe), impostors_per_fold_,
                           job);
    } catch (const Error&) {
      return {};  // If all the images are at fault, training on them will say why.
    }
  };
  const bool is_last = purpose == Purpose::calibrating;
  const auto finish = [&](size_t fold) {
    if (is_last) splits_[fold].memo = std::make_unique<Memo>();
  };
  return cross_validate(purpose == Purpose::tuning ? first_round_size_ : splits_.size(),
                        pairs.size(), try_pair, job, is_last ? "calibrating" : "tuning", finish);
}

}  // namespace face::methods
