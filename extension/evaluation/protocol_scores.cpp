#include "evaluation/protocol_scores.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "evaluation/fold_training.h"
#include "support/evenly_spaced.h"
#include "support/sorted.h"

namespace face::evaluation {
namespace {

// Evenly spread over the world set, whose images mostly lie subject by subject.
std::vector<int64_t> cohort_of(const ProtocolFold& fold, const ScoringOptions& options) {
  return evenly_spaced(fold.world, options.norm == Norm::none ? 0 : options.norm_size);
}

std::optional<int64_t> id_of(const Sample& sample) {
  const bool is_image = sample.name.empty() && sample.images.size() == 1;
  return is_image ? std::optional(sample.images.front()) : std::nullopt;
}

}  // namespace

ProtocolScores::ProtocolScores(store::Session& session, EvaluationRequest request)
    : snapshot_(session),
      request_(std::move(request)),
      options_(request_.options),
      originals_(snapshot_.database),
      folds_left_(fold_names(snapshot_.database, request_.protocol)) {
  request_.options = without_scoring_options(request_.options);
  if (request_.model) {
    if (request_.options.dump() != "{}")
      throw Error("options are for training, and a stored model is already trained");
    model_ = choose_model(snapshot_, request_.method, *request_.model);
  }
  const bool uses_cohort = options_.norm != Norm::none;
  for (const std::string& name : folds_left_) {
    const ProtocolFold fold = read_fold(snapshot_.database, request_.protocol, name);
    if (uses_cohort && fold.world.size() < 2) {
      throw Error("fold {} of protocol {} has no world set, which 'norm' takes as its cohort",
                  quote(name), quote(fold.protocol));
    }
    Overlap own =
        checked_overlap(snapshot_.database, fold, originals_, request_.model, uses_cohort);
    overlap_.subjects.merge(own.subjects);
    overlap_.photos.merge(own.photos);
  }
  std::ranges::reverse(folds_left_);
}

bool ProtocolScores::next() {
  ++trial_;
  while (trial_ >= scored_.size()) {
    if (!next_probe()) return false;
  }
  return true;
}

bool ProtocolScores::next_block(size_t probes, std::vector<store::ScoreRow>& block) {
  constexpr size_t enough_trials = 250'000;  // which bounds the memory for a large gallery
  block.clear();
  for (size_t taken = 0; taken < probes && block.size() < enough_trials; ++taken) {
    if (!next_probe()) return false;
    block.append_range(scored_);
    if (probe_ + 1 == scorer_->probes().size()) break;
  }
  return true;
}

bool ProtocolScores::next_fold() {
  if (folds_left_.empty()) return false;
  fold_ = read_fold(snapshot_.database, request_.protocol, folds_left_.back());
  folds_left_.pop_back();
  Bytes blob;
  if (!request_.model) {
    model_.reset();
    blob = train_for_fold(snapshot_, fold_, request_.method, request_.options);
    model_ = load_model(snapshot_, fmt::format("{}/{}", request_.method, fold_.name), blob);
  } else if (on_fold) {
    blob = store::read_model(snapshot_.database, *request_.model);
  }
  if (options_.pool == Pool::features && !can_pool_features(*model_)) {
    throw Error("only embedding can pool features, and this is {}; expected scores or max",
                model_->method);
  }
  if (!options_.pool && std::ranges::any_of(fold_.splits, &FoldSplit::has_templates))
    options_.pool = can_pool_features(*model_) ? Pool::features : Pool::scores;
  if (on_fold) on_fold(fold_.name, blob, options_);
  split_ = 0;
  return true;
}

// A subject's enrolled images are claimed at once: as one sample, or by pooling their scores.
void ProtocolScores::find_claims(std::vector<Sample>& gallery) {
  std::map<std::string, std::vector<size_t>> enrolled;
  for (size_t i = 0; i < gallery.size(); ++i) {
    if (std::ranges::binary_search(trials().enrolled, gallery[i].images.front()))
      enrolled[gallery[i].subject].push_back(i);
  }
  claim_of_.assign(gallery.size(), std::nullopt);
  claims_ = 0;
  for (const auto& [subject, places] : enrolled) {
    if (places.size() < 2) continue;
    if (options_.pool != Pool::features) {
      for (const size_t i : places) claim_of_[i] = claims_;
      ++claims_;
      continue;
    }
    Sample& whole = gallery[places.front()];
    for (const size_t i : std::span(places).subspan(1)) {
      whole.images.push_back(std::exchange(gallery[i].images, {}).front());
      whole.weights.push_back(1);
      if (gallery[i].pose != whole.pose) whole.pose.clear();
    }
  }
  std::erase_if(gallery, [](const Sample& sample) { return sample.images.empty(); });
}

void ProtocolScores::index_gallery() {
  by_original_.clear();
  by_image_.clear();
  by_name_.clear();
  for (size_t i = 0; const Sample& sample : scorer_->gallery()) {
    if (lists_templates_) by_name_[sample.name] = i;
    for (size_t j = 0; !lists_templates_ && j < sample.images.size(); ++j) {
      by_image_[sample.images[j]] = i;
      by_original_.emplace(originals_.of(sample.images[j]), i);
    }
    ++i;
  }
}

bool ProtocolScores::next_split() {
  snapshot_.synchronise();
  scorer_.reset();
  ++split_;
  while (split_ >= fold_.splits.size()) {
    if (!next_fold()) return false;
  }
  Database& database = snapshot_.database;
  SampleScorer::Samples samples{trials().gallery_templates, trials().probe_templates,
                                samples_of(database, cohort_of(fold_, options_))};
  if (!trials().has_templates()) {
    samples.gallery = samples_of(database, trials().gallery);
    samples.probes = samples_of(database, trials().probes);
  }
  if (by_pose) std::ranges::stable_sort(samples.probes, {}, &Sample::pose);
  find_claims(samples.gallery);
  scorer_.emplace(snapshot_, *model_, options_, std::move(samples));
  lists_templates_ =
      trials().has_templates() && database.exists(
                                      "SELECT 1 FROM main.face_protocol_template_pairs"
                                      " WHERE (protocol, fold, split) = (?1, ?2, ?3)",
                                      fold_.protocol, fold_.name, trials().split);
  index_gallery();
  probe_ = 0;
  return true;
}

// Read for one probe at a time, since there may be millions.
std::vector<size_t> ProtocolScores::listed_templates(const Sample& probe) const {
  std::vector<size_t> opponents;
  for (Statement rows = snapshot_.database.query(
           "SELECT gallery_template FROM main.face_protocol_template_pairs"
           " WHERE protocol = ?1 AND fold = ?2 AND split = ?3 AND probe_template = ?4",
           fold_.protocol, fold_.name, trials().split, probe.name);
       rows.step();) {
    const auto found = by_name_.find(rows.text(0));
    if (found == by_name_.end()) {
      throw Error("protocol {} lists a trial of {}, which is none of its gallery templates",
                  quote(fold_.protocol), quote(rows.text(0)));
    }
    opponents.push_back(found->second);
  }
  return opponents;
}

// Places among the gallery's samples. Unless it is listed, a photograph never meets itself.
std::vector<size_t> ProtocolScores::opponents_of(const Sample& probe) const {
  if (lists_templates_) return listed_templates(probe);
  const auto& listed = trials().listed;
  std::vector<size_t> opponents;
  if (!listed.empty()) {
    const int64_t id = probe.images.front();
    for (auto pair = std::ranges::lower_bound(listed, std::pair(id, INT64_MIN));
         pair != listed.end() && pair->first == id; ++pair) {
      opponents.push_back(by_image_.at(pair->second));
    }
    sort_unique(opponents);
    return opponents;
  }
  std::vector<bool> is_itself(scorer_->gallery().size());
  for (const int64_t id : probe.images) {
    const auto [first, last] = by_original_.equal_range(originals_.of(id));
    std::for_each(first, last, [&](const auto& entry) { is_itself[entry.second] = true; });
  }
  for (size_t i = 0; i < is_itself.size(); ++i) {
    if (!is_itself[i]) opponents.push_back(i);
  }
  return opponents;
}

bool ProtocolScores::next_probe() {
  if ((!scorer_ || ++probe_ >= scorer_->probes().size()) && !next_split()) return false;
  if (snapshot_.session.progress)
    snapshot_.session.progress("scoring", probe_ + 1, scorer_->probes().size());
  const Sample& probe = scorer_->probes()[probe_];
  const auto add = [&](const Sample& gallery, std::optional<int64_t> id,
                       std::optional<double> score) {
    scored_.push_back({.score = score.value_or(NAN),
                       .genuine = gallery.subject == probe.subject,
                       .gallery_subject = gallery.subject,
                       .probe_subject = probe.subject,
                       .gallery_label = gallery.name,
                       .probe_label = probe.name,
                       .split = trials().split,
                       .fold = fold_.name,
                       .pose = probe.pose,
                       .gallery_id = id,
                       .probe_id = id_of(probe)});
  };

  struct Claim {
    PooledScore score;
    const Sample* sample = nullptr;
  };
  std::vector<Claim> claims(claims_, {PooledScore(options_.pool.value_or(Pool::scores))});
  scored_.clear();
  trial_ = 0;
  for (const size_t i : opponents_of(probe)) {
    const Sample& gallery = scorer_->gallery()[i];
    const std::optional<double> score = scorer_->score(i, probe_);
    if (claim_of_[i]) {
      claims[*claim_of_[i]].sample = &gallery;
      claims[*claim_of_[i]].score.add(score);
    } else {
      add(gallery, id_of(gallery), score);
    }
  }
  for (const auto& [score, sample] : claims) {
    if (sample != nullptr) add(*sample, std::nullopt, score.value());
  }
  return true;
}

}  // namespace face::evaluation
