#include "evaluation/protocol_scores.h"

#include <algorithm>
#include <map>

#include "evaluation/fold_training.h"
#include "evaluation/overlap.h"

namespace face::evaluation {

ProtocolScores::ProtocolScores(store::Session& session, EvaluationRequest request)
    : snapshot_(session),
      request_(std::move(request)),
      folds_left_(fold_names(snapshot_.database, request_.protocol)) {
  if (request_.model) model_ = choose_model(snapshot_, request_.method, *request_.model);
  for (const std::string& name : folds_left_) {
    checked_overlap(snapshot_.database, read_fold(snapshot_.database, request_.protocol, name),
                    request_.model);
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

bool ProtocolScores::next_fold() {
  if (folds_left_.empty()) return false;
  fold_ = read_fold(snapshot_.database, request_.protocol, folds_left_.back());
  folds_left_.pop_back();
  if (!request_.model) {
    model_.reset();
    const Bytes blob = train_for_fold(snapshot_, fold_, request_.method, request_.options);
    if (snapshot_.session.on_trained) snapshot_.session.on_trained(fold_.name, blob);
    model_ = load_model(snapshot_, fmt::format("{}/{}", request_.method, fold_.name), blob);
  }
  split_ = 0;
  return true;
}

bool ProtocolScores::next_split() {
  snapshot_.synchronise();
  ++split_;
  while (split_ >= fold_.splits.size()) {
    if (!next_fold()) return false;
  }
  store::Comparer comparer(snapshot_, *model_);
  gallery_ = comparer.describe(trials().gallery);
  probes_ = comparer.describe(trials().probes);
  comparer.encode_for_all_pairs(gallery_, probes_);

  std::map<std::string_view, std::vector<size_t>> enrolled;
  for (size_t i = 0; i < gallery_.size(); ++i) {
    if (std::ranges::binary_search(trials().enrolled, gallery_[i]->id)) {
      enrolled[gallery_[i]->subject].push_back(i);
    }
  }
  claim_of_.assign(gallery_.size(), std::nullopt);
  claims_ = 0;
  for (const auto& [subject, images] : enrolled) {
    if (images.size() < 2) continue;
    for (const size_t i : images) claim_of_[i] = claims_;
    ++claims_;
  }
  probe_ = 0;
  return true;
}

// Indexes into gallery_.
std::vector<size_t> ProtocolScores::opponents_of_probe() const {
  const std::vector<int64_t>& gallery = trials().gallery;
  const auto& listed = trials().listed;
  std::vector<size_t> opponents;
  for (size_t i = 0; listed.empty() && i < gallery.size(); ++i) {
    if (gallery[i] != probe().id) opponents.push_back(i);
  }
  for (auto pair = std::ranges::lower_bound(listed, std::pair(probe().id, INT64_MIN));
       pair != listed.end() && pair->first == probe().id; ++pair) {
    opponents.push_back(std::ranges::lower_bound(gallery, pair->second) - gallery.begin());
  }
  return opponents;
}

bool ProtocolScores::next_probe() {
  if (++probe_ >= probes_.size() && !next_split()) return false;
  if (snapshot_.session.progress) snapshot_.session.progress("scoring", probe_ + 1, probes_.size());
  Statement pose = snapshot_.database.query(
      "SELECT pose FROM main.face_images WHERE id = ?1 AND pose IS NOT NULL", probe().id);
  probe_pose_ = pose.step() ? std::optional(pose.string(0)) : std::nullopt;

  struct Claim {
    const std::string* subject = nullptr;
    double total = 0;
    int count = 0;
  };
  std::vector<Claim> claims(claims_);
  store::Comparer comparer(snapshot_, *model_);
  scored_.clear();
  trial_ = 0;
  for (const size_t i : opponents_of_probe()) {
    const std::optional<double> score = comparer.score(gallery_[i], probes_[probe_]);
    if (claim_of_[i]) {
      Claim& claim = claims[*claim_of_[i]];
      claim = {&gallery_[i]->subject, claim.total + score.value_or(0),
               claim.count + (score ? 1 : 0)};
    } else {
      scored_.push_back({gallery_[i]->id, gallery_[i]->subject, score});
    }
  }
  for (const Claim& claim : claims) {
    if (claim.subject == nullptr) continue;
    scored_.push_back({.gallery_subject = *claim.subject});
    if (claim.count > 0) scored_.back().score = claim.total / claim.count;
  }
  return true;
}

}  // namespace face::evaluation
