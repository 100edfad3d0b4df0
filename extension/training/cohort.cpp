#include "training/cohort.h"

#include <algorithm>
#include <mutex>

#include "model/step.h"
#include "support/error.h"
#include "support/evenly_spaced.h"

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
    std::vector<Label> labels;
  };

  Encoded encode(const Half& half) {
    EncoderRun run(view_.sample(cohort_size));
    const std::lock_guard lock(mutex_);
    std::erase_if(outputs_, [](const auto& entry) { return entry.second.step.expired(); });
    share_costly_steps(half.vector, run);
    Encoded encoded{run.output(half.vector).cast<double>(), Vector::Zero(run.size()),
                    evenly_spaced(view_.labels, cohort_size)};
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

// The baseline that `share` of the cohort's own faces fall below, each among other people only.
double baseline_at(double share, const Cohort::Encoded& own, const Cohort::Encoded& others,
                   Index closest) {
  const Matrix scores = inner_products(others.vectors, own.vectors).colwise() + others.offsets;
  std::vector<double> baselines;
  for (Index face = 0; face < scores.cols(); ++face) {
    std::vector<double> strangers;
    for (Index other = 0; other < scores.rows(); ++other) {
      if (others.labels[other].subject != own.labels[face].subject)
        strangers.push_back(scores(other, face));
    }
    const Index count = std::min(closest, std::ssize(strangers));
    if (count == 0) continue;
    std::ranges::partial_sort(strangers, strangers.begin() + count, std::greater());
    baselines.push_back(own.offsets[face] + Vector::Map(strangers.data(), count).mean());
  }
  if (baselines.empty()) throw Error("a cohort needs the photos of more than one subject");
  const auto place =
      baselines.begin() + static_cast<Index>(share * static_cast<double>(baselines.size()));
  std::ranges::nth_element(baselines, place);
  return *place;
}

// The two baselines cancel the constant.
Half discounted(const Half& half, const Cohort::Encoded& own, const Cohort::Encoded& others,
                int one_in, double floor) {
  const Index closest = std::max<Index>(others.offsets.size() / one_in, 1);
  const auto with_offset = [&](const Encoder& number) {
    return half.offset ? Encoder::sum({half.offset, number}) : number;
  };
  const Encoder baseline =
      with_offset(half.vector.project(others.vectors).plus(others.offsets).mean_of_largest(closest))
          .at_least(baseline_at(floor, own, others, closest));
  return {half.vector, with_offset(baseline.times(-0.5))};
}

}  // namespace

PairModel relative_to_cohort(PairModel model, const TrainingSet& training, ViewPair pair,
                             int one_in, double floor) {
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
    const Cohort::Encoded galleries = cohort(pair.gallery).encode(term.gallery);
    const Cohort::Encoded probes = cohort(pair.probe).encode(term.probe);
    expert = {{discounted(term.gallery, galleries, probes, one_in, floor),
               discounted(term.probe, probes, galleries, one_in, floor)}};
  }
  return model;
}

}  // namespace face::methods
