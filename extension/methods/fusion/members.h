// A fusion's members: stored models, or methods that are trained along with it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "training/trainer.h"

namespace face::methods {

struct MemberChoice {
  std::string name;                // of a stored model, or of a method
  std::optional<Options> options;  // a method's, with those that it takes from the fusion
};

// The option `members`. Throws Error if it is wrong, or if a method's options are.
std::vector<MemberChoice> member_choices(const Options& fusion);

class Member {
 public:
  // Throws Error for a stored model that cannot be a member.
  Member(const MemberChoice& choice, const TrainingRequest& fusion);

  Needs needs() const { return needs_; }
  bool is_stored() const { return !request_; }

  // A method learns from all `images`, and is cross-validated on `sample`, a share of them. A
  // stored model must have seen none of their subjects, or else this throws Error.
  void prepare(const std::vector<Image>& images, const std::vector<Image>& sample, Job& job);

  // These need prepare().
  const Bytes& blob() const { return blob_; }
  const ModelInfo& header() const { return header_; }
  const std::shared_ptr<const Verifier>& verifier() const { return verifier_; }
  // Null if it has not learnt from the sample, and so can be asked about it.
  const HeldOutTrials* held_out() const {
    return is_stored() || header_.images.empty() ? nullptr : &held_out_;
  }
  // Its entry in the fusion's resolved options.
  Json description() const;

 private:
  void refuse_overlap(std::span<const Image> images) const;

  std::string name_;
  std::optional<TrainingRequest> request_;
  std::vector<std::string> present_subjects_;  // of a stored model
  Needs needs_;
  Bytes blob_;
  ModelInfo header_;
  std::shared_ptr<const Verifier> verifier_;
  HeldOutTrials held_out_;
};

}  // namespace face::methods
