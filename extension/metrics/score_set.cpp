// Building a score set from trials that arrive in any order.
#include "metrics/score_set.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "metrics/huge_pages.h"
#include "metrics/sort.h"

namespace face::metrics {
namespace {

SubjectPair renumbered(SubjectPair pair, const std::vector<uint32_t>& numbers) {
  return {numbers[pair.gallery], numbers[pair.probe]};
}

// Gives `scores` its subjects in ascending order, and makes its pairs follow.
void adopt_subjects(ScoreSet& scores, const NameIndex& subjects) {
  std::vector<uint32_t> order(subjects.size());
  std::ranges::iota(order, 0);
  std::sort(order.begin(), order.end(),
            [&](uint32_t a, uint32_t b) { return subjects.name(a) < subjects.name(b); });
  std::vector<uint32_t> numbers(order.size());
  for (const uint32_t subject : order) {
    numbers[subject] = scores.subjects.size();
    scores.subjects.push_back(subjects.name(subject));
  }
  for (TrialsOfKind* trials : {&scores.genuine, &scores.impostor}) {
    for (SubjectPair& pair : trials->pairs) pair = renumbered(pair, numbers);
  }
}

}  // namespace

void ScoreSetBuilder::add(double score, bool genuine) {
  if (std::isnan(score)) {
    ++trials(genuine).failures;
    return;
  }
  if (knows_subjects_) forget_subjects();
  append(trials(genuine).scores, without_minus_zero(score));
}

void ScoreSetBuilder::add(double score, bool genuine, std::string_view gallery_subject,
                          std::string_view probe_subject) {
  if (std::isnan(score) || !knows_subjects_) return add(score, genuine);
  append(trials(genuine).scores, without_minus_zero(score));
  append(trials(genuine).pairs,
         {subjects_.number(gallery_subject), subjects_.number(probe_subject)});
}

void ScoreSetBuilder::add(const ScoreSet& scores) {
  const bool has_scores = scores.genuine.size() + scores.impostor.size() > 0;
  if (has_scores && scores.subjects.empty()) forget_subjects();
  std::vector<uint32_t> numbers;
  if (knows_subjects_) {
    for (const std::string& name : scores.subjects) numbers.push_back(subjects_.number(name));
  }
  const auto add_trials = [&](TrialsOfKind& to, const TrialsOfKind& from) {
    to.failures += from.failures;
    to.scores.append_range(from.scores);
    if (!knows_subjects_) return;
    for (const SubjectPair pair : from.pairs) to.pairs.push_back(renumbered(pair, numbers));
  };
  add_trials(genuine_, scores.genuine);
  add_trials(impostor_, scores.impostor);
}

void ScoreSetBuilder::forget_subjects() {
  knows_subjects_ = false;
  subjects_ = NameIndex();
  genuine_.pairs = std::vector<SubjectPair>();
  impostor_.pairs = std::vector<SubjectPair>();
}

ScoreSet ScoreSetBuilder::finish() && {
  ScoreSet scores{.genuine = std::move(genuine_), .impostor = std::move(impostor_)};
  adopt_subjects(scores, subjects_);
  sort(scores.genuine);
  sort(scores.impostor);
  return scores;
}

}  // namespace face::metrics
