#include "methods/fusion/fused_matcher.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/dot.h"
#include "methods/embedding/embedding_model.h"
#include "support/error.h"

namespace face::methods {
namespace {

// The gallery's template carries the scales and weights, and the offsets are gathered at the end.
class LinearMatcher final : public Matcher {
 public:
  LinearMatcher(const std::vector<const Matcher*>& members, const Combiner& combiner)
      : constant_(combiner(std::vector<double>(members.size()))) {
    for (size_t i = 0; i < members.size(); ++i) {
      const Combiner::Input& input = combiner.inputs[i];
      if (input.weight == 0) continue;
      parts_.push_back({members[i],
                        combiner.calibration.slope * input.weight * input.confidence.slope,
                        members[i]->length() - (is_plain_cosine(*members[i]) ? 0 : 2)});
      length_ += parts_.back().length;
    }
  }

  size_t length() const override { return length_; }

  std::vector<float> encode(const vision::Face& face, Side side) const override {
    const bool is_gallery = side == Side::gallery;
    std::vector<double> numbers;
    double offset = is_gallery ? constant_ : 0;
    for (const Part& part : parts_) {
      const std::vector<float> own = part.matcher->encode(face, side);
      for (size_t i = 0; i < part.length; ++i) {
        numbers.push_back(is_gallery ? part.factor * own[i] : own[i]);
      }
      if (part.length < own.size()) offset += part.factor * own[own.size() - (is_gallery ? 2 : 1)];
    }
    numbers.insert(numbers.end(), {is_gallery ? offset : 1, is_gallery ? 1 : offset});
    if (!std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= 1e15; })) {
      throw Error("the fusion is degenerate: it gives this face a template that is out of range");
    }
    return {numbers.begin(), numbers.end()};
  }

  bool is_inner_product() const override { return true; }

  double score(const float* gallery, const float* probe) const override {
    return kernels::dot(gallery, probe, length_);
  }

 private:
  struct Part {
    const Matcher* matcher;
    double factor;
    size_t length;  // without its offsets
  };

  std::vector<Part> parts_;
  double constant_;
  size_t length_ = 2;
};

class RuleMatcher final : public Matcher {
 public:
  RuleMatcher(std::vector<const Matcher*> members, Combiner combiner)
      : members_(std::move(members)), combiner_(std::move(combiner)) {}

  size_t length() const override {
    size_t length = 0;
    for (const Matcher* member : members_) length += member->length();
    return length;
  }

  std::vector<float> encode(const vision::Face& face, Side side) const override {
    std::vector<float> numbers;
    for (const Matcher* member : members_) {
      std::ranges::copy(member->encode(face, side), std::back_inserter(numbers));
    }
    return numbers;
  }

  bool is_inner_product() const override { return false; }

  double score(const float* gallery, const float* probe) const override {
    std::array<double, most_members> scores{};
    size_t start = 0;
    for (size_t i = 0; i < members_.size(); ++i) {
      scores[i] = members_[i]->score(gallery + start, probe + start);
      start += members_[i]->length();
    }
    return combiner_(scores);
  }

 private:
  std::vector<const Matcher*> members_;
  Combiner combiner_;
};

}  // namespace

std::unique_ptr<const Matcher> fuse_matchers(const std::vector<const Matcher*>& members,
                                             const Combiner& combiner) {
  bool linear = combiner.is_linear();
  for (size_t i = 0; i < members.size(); ++i) {
    linear = linear && (members[i]->is_inner_product() || combiner.inputs[i].weight == 0);
  }
  if (linear) return std::make_unique<const LinearMatcher>(members, combiner);
  return std::make_unique<const RuleMatcher>(members, combiner);
}

}  // namespace face::methods
