#include "training/cohort.h"

#include <algorithm>
#include <mutex>

#include "model/step.h"

namespace face::methods {
namespace {

// A model stores the cohort's templates for every pair of views.
constexpr Index cohort_size = 128;

// Some training images of one view. Encoding them would take longer than most fits, but the costly
// steps, such as a view's PCA, are shared by all pairs and settings, and so are run once.
class Cohort {
 public:
  explicit Cohort(const View& view) : view_(view) {}

  struct Encoded {
    Matrix vectors;  // a column for each image
    Vector offsets;
  };

  Encoded encode(const Half& half) {
    EncoderRun run(view_.sample(cohort_size));
    const std::lock_guard lock(mutex_);
    std::erase_if(outputs_, [](const auto& entry) { return entry.second.step.expired(); });
    share_costly_steps(half.vector, run);
    Encoded encoded{run.output(half.vector).cast<double>(), Vector::Zero(run.size())};
    if (half.offset) encoded.offsets = run.output(half.offset).transpose().cast<double>();
    return encoded;
  }

 private:
  struct Output {
    std::weak_ptr<const Step> step;  // which also keeps its address from being used again
    Eigen::MatrixXf numbers;
  };

  void share_costly_steps(const Encoder& encoder, EncoderRun& run) {
    const Step& step = *encoder.step();
    if (const auto known = outputs_.find(&step); known != outputs_.end()) {
      run.assume(encoder, known->second.numbers);
      return;
    }
    const bool is_chain = step.operation == Operation::then;
    for (const Encoder& input : std::span(step.inputs).first(is_chain ? 1 : step.inputs.size())) {
      share_costly_steps(input, run);
    }
    if (is_chain || step.operation == Operation::multiply ||
        step.operation == Operation::radial_basis) {
      outputs_[&step] = {encoder.watch(), run.output(encoder)};
    }
  }

  const View& view_;
  std::mutex mutex_;
  std::unordered_map<const Step*, Output> outputs_;
};

// The two baselines cancel the constant, and half of each face's own offset.
Half discounted(const Half& own, const Cohort::Encoded& others, int one_in) {
  const Encoder discount = own.vector.project(others.vectors)
                               .plus(others.offsets)
                               .mean_of_largest(std::max<Index>(others.offsets.size() / one_in, 1))
                               .times(-1);
  return {own.vector, (own.offset ? Encoder::sum({own.offset, discount}) : discount).times(0.5)};
}

}  // namespace

PairModel relative_to_cohort(PairModel model, const TrainingSet& training, ViewPair pair,
                             int one_in) {
  const auto cohort = [&](int view) -> Cohort& {
    return *training.shared([&] { return std::make_unique<Cohort>(training.views[view]); }, view);
  };
  // Experts that are only added up are one.
  while (model.rule == Rule::total && model.experts.size() > 1) {
    std::ranges::move(model.experts.back(), std::back_inserter(model.experts.front()));
    model.experts.pop_back();
  }
  for (Expert& expert : model.experts) {
    const Term term = sum_of(expert);
    expert = {{discounted(term.gallery, cohort(pair.probe).encode(term.probe), one_in),
               discounted(term.probe, cohort(pair.gallery).encode(term.gallery), one_in)}};
  }
  return model;
}

}  // namespace face::methods
