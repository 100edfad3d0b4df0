#include "training/folds.h"

#include <algorithm>
#include <set>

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

std::vector<std::set<int>> views_by_subject(const Population& population) {
  std::vector<std::set<int>> views(population.subjects.size());
  for (int view = 0; view < population.views.size(); ++view) {
    for (const TrainingImage& entry : population.images[view])
      views[entry.label.subject].insert(view);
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

}  // namespace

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

std::vector<Fold> folds_for_every_trial(int subjects, int seed) {
  constexpr int groups = 8;
  std::vector<int> group_of(subjects);
  for (int subject = 0; subject < subjects; ++subject) group_of[subject] = subject % groups;
  Random(seed).shuffle(group_of);
  std::vector<Fold> folds;
  for (int first = 0; first < groups; ++first) {
    for (int second = first + 1; second < groups; ++second) {
      Fold& fold = folds.emplace_back();
      for (const int group : group_of) fold.push_back(group == first || group == second);
    }
  }
  return folds;
}

}  // namespace face::methods
