#include "loader/scores/join.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace face::loader {
namespace {

using Labels = std::pair<std::string_view, std::string_view>;

struct HashLabels {
  size_t operator()(const Labels& labels) const {
    const std::hash<std::string_view> hash;
    return 31 * hash(labels.first) + hash(labels.second);
  }
};

struct Score {
  double value;
  bool used = false;
};

using ScoresByLabels = std::unordered_map<Labels, Score, HashLabels>;

ScoresByLabels read_by_labels(ScoreTable& table) {
  ScoresByLabels scores;
  for (ScoreRow row; table.next(row);) {
    const Labels labels(row.gallery_label, row.probe_label);
    const double first = scores.try_emplace(labels, Score{row.score}).first->second.value;
    if (first != row.score && !(std::isnan(first) && std::isnan(row.score))) {
      table.rows().fail("{} and {} already have the score {}", quote(labels.first),
                        quote(labels.second), first);
    }
  }
  return scores;
}

std::vector<ScoreRow> join_by_labels(ScoreTable& trials, ScoreTable& scores, ScoreRow trial,
                                     Dataset& dataset) {
  ScoresByLabels known = read_by_labels(scores);
  std::vector<ScoreRow> joined;
  while (trials.next(trial)) {
    const auto found = known.find({trial.gallery_label, trial.probe_label});
    if (found == known.end()) {
      trials.rows().fail("{} and {} have no score; give a failure to acquire the score nan",
                         quote(trial.gallery_label), quote(trial.probe_label));
    }
    found->second.used = true;
    trial.score = found->second.value;
    joined.push_back(trial);
  }
  const auto unused = std::count_if(known.begin(), known.end(),
                                    [](const auto& entry) { return !entry.second.used; });
  if (unused > 0)
    dataset.notes.push_back(fmt::format("scores of no listed trial, left out: {}", unused));
  return joined;
}

std::vector<ScoreRow> join_by_line(ScoreTable& trials, ScoreTable& scores, ScoreRow trial) {
  std::vector<ScoreRow> joined;
  while (trials.next(trial)) {
    if (!scores.next(trial)) trials.rows().fail("the list of scores ends before this trial");
    joined.push_back(trial);
  }
  if (scores.next(trial)) scores.rows().fail("the list of trials ends before this score");
  return joined;
}

std::string_view leading_name(std::string_view label) {
  return label.substr(0, label.find_first_of("/-"));
}

// Labels such as id10270/x6uYqmx31kE/00001.wav start with the subject. That is believed only if it
// explains the kind of every trial.
void infer_subjects(std::vector<ScoreRow>& trials) {
  const auto is_explained = [](const ScoreRow& trial) {
    return trial.genuine == (leading_name(trial.gallery_label) == leading_name(trial.probe_label));
  };
  if (!std::all_of(trials.begin(), trials.end(), is_explained)) return;
  for (ScoreRow& trial : trials) {
    trial.gallery_subject = leading_name(trial.gallery_label);
    trial.probe_subject = leading_name(trial.probe_label);
  }
}

}  // namespace

void join_scores(ScoreTable& trials, ScoreTable& scores, const ScoreRow& base,
                 const TrialSink& sink, Dataset& dataset) {
  std::vector<ScoreRow> joined = scores.columns().has_labels()
                                     ? join_by_labels(trials, scores, base, dataset)
                                     : join_by_line(trials, scores, base);
  if (!trials.columns().has_subjects()) infer_subjects(joined);
  std::for_each(joined.begin(), joined.end(), sink);
}

}  // namespace face::loader
