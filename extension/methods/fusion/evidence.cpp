#include "methods/fusion/evidence.h"

#include <algorithm>

#include "methods/framework/held_out.h"
#include "methods/framework/plan.h"

namespace face::methods {
namespace {

constexpr size_t fewest_impostors_per_pair = 4000;

std::vector<Label> labels_of(const std::vector<Member>& images) {
  std::vector<Label> labels(images.size());
  std::ranges::transform(images, labels.begin(), &Member::label);
  return labels;
}

std::vector<std::vector<float>> templates_of(const Matcher& matcher,
                                             const std::vector<Member>& images, Side side,
                                             Job& job) {
  std::vector<std::vector<float>> templates(images.size());
  job.for_each(images.size(),
               [&](size_t i) { templates[i] = matcher.encode(*images[i].sample->face, side); });
  return templates;
}

Evidence ask_members(const std::vector<const Matcher*>& matchers,
                     const std::vector<Member>& gallery, const std::vector<Member>& probe,
                     size_t most_impostors, Job& job) {
  const std::vector<Comparison> comparisons =
      choose_comparisons(labels_of(gallery), labels_of(probe), most_impostors);
  Evidence evidence{.scores = Matrix(matchers.size(), comparisons.size())};
  for (const auto [i, j] : comparisons) {
    evidence.trials.push_back({0, gallery[i].label.subject, probe[j].label.subject});
  }
  for (Index member = 0; member < std::ssize(matchers); ++member) {
    const Matcher& matcher = *matchers[member];
    const auto galleries = templates_of(matcher, gallery, Side::gallery, job);
    const auto probes = templates_of(matcher, probe, Side::probe, job);
    for (Index trial = 0; trial < std::ssize(comparisons); ++trial) {
      job.check();
      const auto [i, j] = comparisons[trial];
      evidence.scores(member, trial) = matcher.score(galleries[i].data(), probes[j].data());
    }
  }
  return evidence;
}

}  // namespace

std::map<ViewPair, Evidence> gather_evidence(const Members& members, const Population& population,
                                             const Options& options, Job& job) {
  const std::vector<PlannedPair> plan = plan_pairs(population, options, /*symmetric=*/false);
  const size_t impostors = std::max(fewest_impostors_per_pair, most_held_out_scores / plan.size());
  std::vector<Evidence> found(plan.size());
  const auto score_pair = [&](size_t i) {
    const ViewPair pair = plan[i].views;
    const std::vector<const Matcher*> matchers = matchers_for(members, population.views, pair);
    if (matchers.empty()) return;
    found[i] = ask_members(matchers, population.members[pair.gallery],
                           population.members[pair.probe], impostors, job);
  };
  job.for_each(plan.size(), score_pair, "scoring");

  std::map<ViewPair, Evidence> pairs;
  for (size_t i = 0; i < plan.size(); ++i) {
    if (!found[i].trials.empty()) pairs.emplace(plan[i].views, std::move(found[i]));
  }
  return pairs;
}

Evidence pooled(const std::map<ViewPair, Evidence>& pairs) {
  Evidence all;
  for (const auto& [pair, evidence] : pairs) {
    std::ranges::copy(evidence.trials, std::back_inserter(all.trials));
    all.scores.conservativeResize(evidence.scores.rows(), std::ssize(all.trials));
    all.scores.rightCols(evidence.scores.cols()) = evidence.scores;
  }
  return all;
}

}  // namespace face::methods
