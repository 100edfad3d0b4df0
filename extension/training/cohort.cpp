#include "training/cohort.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "model/step.h"
#include "support/error.h"
#include "support/evenly_spaced.h"

namespace face::methods {
namespace {

// A model stores the cohort's templates for every pair of views.
constexpr Index cohort_size = 128;
constexpr Index copies_at_each_exposure = 64;

// A grey level x, from 0 to 1, becomes gain x + veil.
struct Exposure {
  float gain;
  float veil;
};
// About as far as a usable reference may go.
constexpr auto other_exposures = std::to_array<Exposure>({{0.78F, 0}, {1.25F, 0}, {0.75F, 0.175F}});

// Some training images of one view. Encoding them would take longer than most fits, but the costly
// steps, such as a view's PCA, are shared by all pairs and settings, and so are run once.
class Cohort {
 public:
  Cohort(const View& view, bool at_other_exposures)
      : features_(view.sample(cohort_size)),
        labels_(evenly_spaced(view.labels, cohort_size)),
        as_taken_(features_.cols()) {
    if (!at_other_exposures) return;
    const Eigen::MatrixXf some = view.sample(copies_at_each_exposure);
    for (const auto [gain, veil] : other_exposures) {
      features_.conservativeResize(Eigen::NoChange, features_.cols() + some.cols());
      features_.rightCols(some.cols()) = (gain * some.array() + veil).min(1);
      labels_.append_range(evenly_spaced(view.labels, copies_at_each_exposure));
    }
  }

  struct Encoded {
    Matrix vectors;  // a column for each image
    Vector offsets;
    std::vector<Label> labels;
    Index as_taken;  // so many come first, and copies at other exposures follow
  };

  Encoded encode(const Half& half) {
    EncoderRun run(features_);
    const std::lock_guard lock(mutex_);
    std::erase_if(outputs_, [](const auto& entry) { return entry.second.step.expired(); });
    share_costly_steps(half.vector, run);
    Encoded encoded{run.output(half.vector).cast<double>(), Vector::Zero(run.size()), labels_,
                    as_taken_};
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

  Eigen::MatrixXf features_;
  std::vector<Label> labels_;
  Index as_taken_;
  std::mutex mutex_;
  std::unordered_map<const Step*, Output> outputs_;
};

// The baseline that `share` of the cohort's own faces fall below, each among other people only.
double baseline_at(double share, const Cohort::Encoded& own, const Cohort::Encoded& others,
                   Index closest) {
  const Matrix scores = inner_products(others.vectors, own.vectors).colwise() + others.offsets;
  std::vector<double> baselines;
  for (Index face = 0; face < own.as_taken; ++face) {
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
                const PairBaselines& rule) {
  const Index closest = std::max<Index>(others.as_taken / rule.one_in, 1);
  const auto with_offset = [&](const Encoder& number) {
    return half.offset ? Encoder::sum({half.offset, number}) : number;
  };
  const Encoder baseline =
      with_offset(half.vector.project(others.vectors).plus(others.offsets).mean_of_largest(closest))
          .at_least(baseline_at(rule.floor, own, others, closest));
  return {half.vector, with_offset(baseline.times(-0.5))};
}

}  // namespace

PairModel relative_to_cohort(PairModel model, const TrainingSet& training, ViewPair pair,
                             const PairBaselines& rule) {
  const auto cohort = [&](int view) -> Cohort& {
    return *training.shared(
        [&] { return std::make_unique<Cohort>(training.views[view], rule.at_other_exposures); },
        view, rule.at_other_exposures);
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
    expert = {{discounted(term.gallery, galleries, probes, rule),
               discounted(term.probe, probes, galleries, rule)}};
  }
  return model;
}

}  // namespace face::methods
