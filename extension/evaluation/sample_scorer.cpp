#include "evaluation/sample_scorer.h"

#include <algorithm>
#include <cmath>

#include "store/scoring/embed.h"

namespace face::evaluation {
namespace {

using methods::Side;

// The weighted mean of unit vectors, at unit length. Empty if there are none, or they cancel.
std::vector<float> mean_direction(std::span<const store::Embedded> images,
                                  std::span<const double> weights) {
  std::vector<double> sum;
  for (size_t i = 0; i < images.size(); ++i) {
    const std::vector<float>& vector = images[i].vector;
    sum.resize(std::max(sum.size(), vector.size()));
    for (size_t j = 0; j < vector.size(); ++j) sum[j] += weights[i] * vector[j];
  }
  double square = 0;
  for (const double number : sum) square += number * number;
  const double length = std::sqrt(square);
  std::vector<float> mean(length > 0 ? sum.size() : 0);
  for (size_t j = 0; j < mean.size(); ++j) mean[j] = static_cast<float>(sum[j] / length);
  return mean;
}

bool can_be_reference(const store::Embedded& image) {
  return image.is_reference && !image.vector.empty();
}

bool has_several_images(const Sample& sample) { return sample.images.size() > 1; }

}  // namespace

void PooledScore::add(std::optional<double> score, double weight) {
  if (!score) return;
  if (takes_best_) {
    total_ = weight_ == 0 ? *score : std::max(total_, *score);
    weight_ = 1;
  } else {
    total_ += weight * *score;
    weight_ += weight;
  }
}

std::optional<double> PooledScore::value() const {
  return weight_ > 0 ? std::optional(total_ / weight_) : std::nullopt;
}

bool can_pool_features(const store::Model& model) {
  return dynamic_cast<const methods::VectorSource*>(&model.verifier->source()) != nullptr;
}

SampleScorer::SampleScorer(store::Snapshot& snapshot, const store::Model& model,
                           const ScoringOptions& options, Samples samples)
    : snapshot_(snapshot),
      model_(model),
      comparer_(snapshot, model),
      options_(options),
      samples_(std::move(samples)) {
  if (options_.pool == Pool::features && (std::ranges::any_of(gallery(), has_several_images) ||
                                          std::ranges::any_of(probes(), has_several_images))) {
    gallery_ = pool_features(samples_.gallery, {Side::gallery});
    probes_ = pool_features(samples_.probes, {Side::probe});
    cohort_ = pool_features(samples_.cohort, {Side::gallery, Side::probe});
    return;
  }
  gallery_ = describe(samples_.gallery);
  probes_ = describe(samples_.probes);
  cohort_ = describe(samples_.cohort);
  const auto faces_of = [](const std::vector<Encoding>& encodings) {
    store::Encodings faces;
    for (const Encoding& encoding : encodings) faces.append_range(encoding.faces);
    return faces;
  };
  comparer_.encode_for_all_pairs(faces_of(gallery_), faces_of(probes_));
  if (cohort_.empty()) return;
  if (options_.norm != Norm::t)
    comparer_.encode_for_all_pairs(faces_of(gallery_), faces_of(cohort_));
  if (options_.norm != Norm::z)
    comparer_.encode_for_all_pairs(faces_of(cohort_), faces_of(probes_));
}

std::vector<SampleScorer::Encoding> SampleScorer::describe(const std::vector<Sample>& samples) {
  std::vector<Encoding> encodings;
  encodings.reserve(samples.size());
  for (const Sample& sample : samples) {
    Encoding& encoding =
        encodings.emplace_back(Encoding{&sample, comparer_.describe(sample.images)});
    const std::vector<int> views = store::views_among(encoding.faces);
    if (views.size() == 1) encoding.view = views.front();
  }
  return encodings;
}

// A few samples at a time, so that the images' own vectors are never all in memory.
std::vector<SampleScorer::Encoding> SampleScorer::pool_features(const std::vector<Sample>& samples,
                                                                const std::vector<Side>& sides) {
  constexpr size_t batch = 1024;
  const methods::Verifier& verifier = *model_.verifier;
  const auto views = static_cast<int>(verifier.views().size());
  std::vector<Encoding> encodings;
  while (encodings.size() < samples.size()) {
    std::vector<int64_t> ids;
    for (size_t i = encodings.size(); i < samples.size() && ids.size() < batch; ++i)
      ids.append_range(samples[i].images);
    const std::vector<store::Embedded> embedded = store::embed_images(snapshot_, model_, ids);
    for (std::span rest(embedded); !rest.empty();) {
      const Sample& sample = samples[encodings.size()];
      const std::span own = rest.first(sample.images.size());
      rest = rest.subspan(own.size());
      const std::vector<float> mean = mean_direction(own, sample.weights);
      const auto face = std::make_shared<store::Encoded>();
      if (model_.needs_reference() && std::ranges::none_of(own, can_be_reference))
        face->flaw = "none of its images is a usable reference";
      face->templates.resize(2 * views);
      if (!mean.empty()) face->view = verifier.view_of({sample.pose});
      for (int other = 0; face->view && other < views; ++other) {
        for (const Side side : sides) {
          store::template_for(*face, side, other) =
              comparer_.matcher(side, *face->view, other)->encode_features(mean, side);
        }
      }
      encodings.push_back({&sample, {face}, face->view});
    }
    if (snapshot_.session.progress)
      snapshot_.session.progress("pooling", encodings.size(), samples.size());
  }
  return encodings;
}

std::optional<double> SampleScorer::raw_score(const Encoding& gallery, const Encoding& probe) {
  if (gallery.faces.size() == 1 && probe.faces.size() == 1)
    return comparer_.score(gallery.faces[0], probe.faces[0]);
  PooledScore pooled(options_.pool.value_or(Pool::scores));
  for (size_t i = 0; i < gallery.faces.size(); ++i) {
    for (size_t j = 0; j < probe.faces.size(); ++j) {
      pooled.add(comparer_.score(gallery.faces[i], probe.faces[j]),
                 gallery.sample->weights[i] * probe.sample->weights[j]);
    }
  }
  return pooled.value();
}

// A fold's model knows only the pairs of poses that its trials need.
bool SampleScorer::are_comparable(const Encoding& gallery, const Encoding& probe) const {
  return gallery.sample->subject != probe.sample->subject &&
         std::ranges::all_of(gallery.faces, [&](const auto& one) {
           return std::ranges::all_of(probe.faces, [&](const auto& other) {
             return !one->view || !other->view ||
                    model_.verifier->matcher(*one->view, *other->view) != nullptr;
           });
         });
}

// The cohort stands in for the opponent. Each pair of views has a scale of its own, so only those
// in the opponent's view do, unless they are too few.
std::optional<double> SampleScorer::standardised(double score, Side side, Encoding& own,
                                                 const Encoding& opponent) {
  const auto scores_in = [&](std::optional<int> view) {
    std::vector<double> scores;
    for (const Encoding& other : cohort_) {
      const Encoding& gallery = side == Side::gallery ? own : other;
      const Encoding& probe = side == Side::gallery ? other : own;
      if ((view && other.view != view) || !are_comparable(gallery, probe)) continue;
      if (const auto found = raw_score(gallery, probe)) scores.push_back(*found);
    }
    return scores;
  };
  const auto [known, is_new] = own.against_cohort.try_emplace(opponent.view);
  if (is_new) {
    std::vector<double> scores = scores_in(opponent.view);
    if (scores.size() < 2) scores = scores_in(std::nullopt);
    std::ranges::sort(scores);
    const size_t taken =
        options_.norm == Norm::as ? std::min(options_.norm_top, scores.size()) : scores.size();
    known->second = metrics::moments(std::span(scores).last(taken));
  }
  const std::optional<metrics::Moments>& moments = known->second;
  if (!moments || moments->deviation == 0) return std::nullopt;
  return (score - moments->mean) / moments->deviation;
}

std::optional<double> SampleScorer::score(size_t gallery, size_t probe) {
  const std::optional<double> raw = raw_score(gallery_[gallery], probes_[probe]);
  if (!raw || options_.norm == Norm::none) return raw;
  const auto z = [&] {
    return standardised(*raw, Side::gallery, gallery_[gallery], probes_[probe]);
  };
  const auto t = [&] { return standardised(*raw, Side::probe, probes_[probe], gallery_[gallery]); };
  if (options_.norm == Norm::z) return z();
  if (options_.norm == Norm::t) return t();
  const std::optional<double> by_gallery = z();
  const std::optional<double> by_probe = t();
  return by_gallery && by_probe ? std::optional((*by_gallery + *by_probe) / 2) : std::nullopt;
}

}  // namespace face::evaluation
