#include "methods/fusion/evidence.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "model/member_source.h"
#include "support/evenly_spaced.h"
#include "training/held_out.h"

namespace face::methods {
namespace {

// Of one pair of views. Lists of them are in the order of their images. Two images that were held
// out together in several rounds appear once for each.
struct Scored {
  Comparison images;
  double score = 0;
};

using ScoredByPair = std::map<ViewPair, std::vector<Scored>>;

bool comes_before(const Scored& a, const Scored& b) {
  return std::tie(a.images.gallery, a.images.probe) < std::tie(b.images.gallery, b.images.probe);
}

// Those of `own` that `other` has too.
std::vector<Scored> in_both(const std::vector<Scored>& own, const std::vector<Scored>& other) {
  std::vector<Scored> both;
  std::ranges::set_intersection(own, other, std::back_inserter(both), comes_before);
  return both;
}

// A member numbers its images in its own way, so they are found by subject and fingerprint.
ScoredByPair sort_into_pairs(const HeldOutTrials& held_out, const Population& population) {
  std::map<std::pair<std::string_view, std::string_view>, std::pair<int, Index>> places;
  for (int view = 0; view < population.views.size(); ++view) {
    for (Index i = 0; i < std::ssize(population.images[view]); ++i) {
      const Image& image = *population.images[view][i].image;
      places.try_emplace({image.subject, image.fingerprint}, view, i);
    }
  }
  const auto find = [&](int subject, int photo) {
    return places.find({held_out.subjects[subject], held_out.photos[photo]});
  };
  ScoredByPair pairs;
  for (const Trial& trial : held_out.trials) {
    const auto gallery = find(trial.gallery_subject, trial.gallery_photo);
    const auto probe = find(trial.probe_subject, trial.probe_photo);
    if (gallery == places.end() || probe == places.end()) continue;
    pairs[{gallery->second.first, probe->second.first}].push_back(
        {{gallery->second.second, probe->second.second}, trial.score});
  }
  for (auto& [pair, scores] : pairs) std::ranges::stable_sort(scores, comes_before);
  return pairs;
}

struct PairImages {
  const std::vector<TrainingImage>& gallery;
  const std::vector<TrainingImage>& probe;
};

std::vector<Scored> drawn_trials(const PairImages& images, size_t most_impostors) {
  const auto labels_of = [](const std::vector<TrainingImage>& side) {
    return side | std::views::transform(&TrainingImage::label) | std::ranges::to<std::vector>();
  };
  std::vector<Scored> trials;
  for (const Comparison comparison :
       choose_comparisons(labels_of(images.gallery), labels_of(images.probe), most_impostors)) {
    trials.push_back({comparison});
  }
  return trials;
}

std::vector<Scored> ask(const Matcher& matcher, const PairImages& images,
                        std::vector<Scored> trials, Job& job) {
  const auto templates_of = [&](const std::vector<TrainingImage>& some, Side side) {
    std::vector<std::vector<float>> templates(some.size());
    job.for_each(some.size(),
                 [&](size_t i) { templates[i] = matcher.encode(*some[i].image, side); });
    return templates;
  };
  const auto galleries = templates_of(images.gallery, Side::gallery);
  const auto probes = templates_of(images.probe, Side::probe);
  for (auto& [pair, score] : trials) {
    job.check();
    score = matcher.score(galleries[pair.gallery].data(), probes[pair.probe].data());
  }
  return trials;
}

Matrix ask_about_themselves(std::span<const Matcher* const> matchers,
                            const std::vector<TrainingImage>& images, Job& job) {
  const std::vector<TrainingImage> some = evenly_spaced(images, Learner::self_scored_photos);
  Matrix scores(matchers.size(), some.size());
  job.for_each(scores.cols(), [&](size_t i) {
    const Image& image = *some[i].image;
    for (Index member = 0; member < scores.rows(); ++member) {
      const Matcher& matcher = *matchers[member];
      scores(member, i) = matcher.score(matcher.encode(image, Side::gallery).data(),
                                        matcher.encode(image, Side::probe).data());
    }
  });
  return scores;
}

// `held_out` is null for each member that is asked.
Evidence evidence_of_pair(std::span<const Matcher* const> matchers,
                          std::span<const std::vector<Scored>* const> held_out,
                          const PairImages& images, size_t most_impostors, Job& job) {
  std::optional<std::vector<Scored>> shared;
  for (const std::vector<Scored>* own : held_out) {
    if (own != nullptr) shared = shared ? in_both(*shared, *own) : *own;
  }
  const std::vector<Scored> trials = shared ? *shared : drawn_trials(images, most_impostors);
  Evidence evidence{.scores = Matrix(matchers.size(), trials.size())};
  for (const auto& [pair, score] : trials) {
    evidence.trials.push_back(
        {0, images.gallery[pair.gallery].label.subject, images.probe[pair.probe].label.subject});
  }
  for (Index member = 0; member < std::ssize(matchers); ++member) {
    const std::vector<Scored> own = held_out[member] != nullptr
                                        ? in_both(*held_out[member], trials)
                                        : ask(*matchers[member], images, trials, job);
    for (Index i = 0; i < std::ssize(own); ++i) evidence.scores(member, i) = own[i].score;
  }
  return evidence;
}

}  // namespace

std::vector<Evidence> gather_evidence(std::span<const Member> members, const Population& population,
                                      std::span<const PlannedPair> plan, Job& job) {
  Members verifiers;
  std::vector<ScoredByPair> sorted(members.size());
  std::vector held_out(plan.size(), std::vector<const std::vector<Scored>*>(members.size()));
  for (size_t member = 0; member < members.size(); ++member) {
    job.check();
    verifiers.push_back(members[member].verifier());
    const HeldOutTrials* own = members[member].held_out();
    if (own == nullptr) continue;
    sorted[member] = sort_into_pairs(*own, population);
    for (size_t i = 0; i < plan.size(); ++i) held_out[i][member] = &sorted[member][plan[i].views];
  }

  const size_t impostors = std::max<size_t>(4000, most_held_out_scores / plan.size());
  std::vector<Evidence> evidence(plan.size());
  const auto score_pair = [&](size_t i) {
    const ViewPair pair = plan[i].views;
    const std::vector<const Matcher*> matchers = matchers_for(verifiers, population.views, pair);
    if (matchers.empty()) return;
    evidence[i] = evidence_of_pair(matchers, held_out[i],
                                   {population.images[pair.gallery], population.images[pair.probe]},
                                   impostors, job);
    if (pair.gallery != pair.probe) return;
    evidence[i].self_scores = ask_about_themselves(matchers, population.images[pair.probe], job);
  };
  job.for_each(plan.size(), score_pair, "scoring");
  return evidence;
}

Evidence pooled(const std::vector<Evidence>& pairs) {
  Evidence all;
  for (const Evidence& evidence : pairs) {
    if (evidence.trials.empty()) continue;
    all.trials.append_range(evidence.trials);
    all.scores.conservativeResize(evidence.scores.rows(), std::ssize(all.trials));
    all.scores.rightCols(evidence.scores.cols()) = evidence.scores;
  }
  return all;
}

}  // namespace face::methods
