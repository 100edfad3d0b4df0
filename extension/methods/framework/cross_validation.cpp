#include "methods/framework/cross_validation.h"

#include <algorithm>
#include <map>
#include <set>

#include "methods/framework/held_out.h"
#include "methods/framework/scorer.h"
#include "support/error.h"
#include "support/random.h"

namespace face::methods {
namespace {

constexpr size_t most_folds = 5;
constexpr size_t most_rounds = 3;
constexpr size_t fewest_subjects = 2;  // on either side of a fold

// More than this adds time but no precision that matters.
constexpr size_t most_held_out_per_fold = 100;
constexpr size_t enough_held_out = 200;
constexpr size_t enough_subject_pairs = 600;
constexpr int most_images_per_subject = 4;
constexpr size_t most_impostors_per_fold = 4000;

std::vector<std::set<int>> views_by_subject(const Population& population) {
  std::vector<std::set<int>> views(population.subjects.size());
  for (int view = 0; view < population.views.size(); ++view) {
    for (const Member& member : population.members[view]) views[member.label.subject].insert(view);
  }
  return views;
}

// Deals the subjects in `order` into folds, like cards.
Round deal(const std::vector<int>& order, const std::vector<std::set<int>>& views,
           const Population& population) {
  std::vector<size_t> view_sizes(population.views.size());
  for (const std::set<int>& own : views) {
    for (const int view : own) ++view_sizes[view];
  }
  const size_t count = std::min(most_folds, order.size() / fewest_subjects);
  Round round;
  for (size_t held_out = 0; round.size() < count && held_out < enough_held_out;) {
    Fold fold(views.size());
    std::vector<size_t> left = view_sizes;
    const size_t end = std::min(order.size(), count * most_held_out_per_fold);
    for (size_t i = round.size(); i < end; i += count) {
      const std::set<int>& own = views[order[i]];
      if (std::ranges::any_of(own, [&](int view) { return left[view] <= fewest_subjects; }))
        continue;
      for (const int view : own) --left[view];
      fold[order[i]] = true;
      ++held_out;
    }
    round.push_back(std::move(fold));
  }
  return round;
}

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

size_t paired_subjects(const View& gallery, const View& probe) {
  std::set<int> subjects;
  for (const int image : genuine_pairs(gallery, probe).gallery) {
    subjects.insert(gallery.labels[image].subject);
  }
  return subjects.size();
}

}  // namespace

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
                      galleries.labels[i].subject, probes.labels[j].subject});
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

std::vector<Round> make_rounds(const Population& population, int seed) {
  const std::vector<std::set<int>> views = views_by_subject(population);
  std::vector<int> order;
  for (int subject = 0; subject < std::ssize(views); ++subject) {
    if (!views[subject].empty()) order.push_back(subject);
  }
  Random random(seed);
  std::vector<Round> rounds;
  for (size_t pairs = 0; rounds.size() < most_rounds && pairs < enough_subject_pairs;) {
    random.shuffle(order);
    for (const Fold& fold : rounds.emplace_back(deal(order, views, population))) {
      const size_t subjects = std::count(fold.begin(), fold.end(), true);
      pairs += subjects * (subjects - 1) / 2;
    }
  }
  return rounds;
}

CrossValidation::CrossValidation(Corpus corpus, std::span<const Round> rounds)
    : corpus_(std::move(corpus)), first_round_size_(rounds.front().size()) {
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

std::vector<std::vector<Trial>> CrossValidation::trials(std::span<const size_t> pairs,
                                                        const Settings& settings, Purpose purpose,
                                                        Job& job) {
  const auto try_pair = [&](const Split& split, size_t pair) -> std::vector<Trial> {
    if (paired_subjects(split.training.images(pair, Side::gallery),
                        split.training.images(pair, Side::probe)) < fewest_subjects) {
      return {};
    }
    try {
      const Scorer scorer(split.training.fit(pair, settings, *split.memo, job));
      return compare_views(scorer, split.held_out.scored_images(pair, Side::gallery),
                           split.held_out.scored_images(pair, Side::probe), most_impostors_per_fold,
                           job);
    } catch (const Error&) {
      return {};  // If all the images are at fault, training on them will say why.
    }
  };

  const bool tuning = purpose == Purpose::tuning;
  const size_t splits = tuning ? first_round_size_ : splits_.size();
  std::vector<std::vector<Trial>> found(splits * pairs.size());
  const auto try_split = [&](size_t index) {
    job.for_each(pairs.size(), [&](size_t i) {
      found[index * pairs.size() + i] = try_pair(splits_[index], pairs[i]);
    });
    if (!tuning) splits_[index].memo = std::make_unique<Memo>();
  };
  job.for_each(splits, try_split, tuning ? "tuning" : "calibrating");

  std::vector<std::vector<Trial>> by_pair(pairs.size());
  for (size_t i = 0; i < found.size(); ++i) {
    std::ranges::copy(found[i], std::back_inserter(by_pair[i % pairs.size()]));
  }
  return by_pair;
}

}  // namespace face::methods
