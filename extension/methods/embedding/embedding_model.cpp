#include "methods/embedding/embedding_model.h"

#include <algorithm>

#include "kernels/dot.h"
#include "support/error.h"

namespace face::methods {
namespace {

class VectorMatcher final : public Matcher {
 public:
  // Without a scorer, plain cosine.
  VectorMatcher(const VectorSource& source, std::optional<Scorer> scorer)
      : source_(source),
        scorer_(std::move(scorer)),
        length_(scorer_ ? scorer_->length() : source.dimensions()) {}

  size_t length() const override { return length_; }

  std::vector<float> encode(const vision::Face& face, Side side) const override {
    std::vector<float> unit = source_.unit_vector(face);
    if (!scorer_) return unit;
    const Eigen::MatrixXf numbers =
        scorer_->templates(Eigen::VectorXf::Map(unit.data(), std::ssize(unit)), side);
    return {numbers.data(), numbers.data() + numbers.size()};
  }

  bool is_plain_cosine() const { return !scorer_; }
  bool is_inner_product() const override { return true; }

  double score(const float* gallery, const float* probe) const override {
    return kernels::dot(gallery, probe, length_);
  }

 private:
  const VectorSource& source_;
  std::optional<Scorer> scorer_;
  size_t length_;
};

class EmbeddingVerifier final : public Verifier {
 public:
  explicit EmbeddingVerifier(EmbeddingModel model)
      : source_(std::move(model.source)),
        otherwise_(source_, model.learnt ? std::optional(model.learnt->otherwise) : std::nullopt) {
    if (model.learnt) adopt(*model.learnt);
    views_.emplace_back();
  }

  const std::vector<vision::Pose>& views() const override { return views_; }
  bool can_read(const vision::Face& face) const override { return source_.can_read(face); }
  bool reads_colour() const override { return source_.runs_network(); }
  bool reads_stored_vectors() const override { return !source_.runs_network(); }

  std::optional<int> view_of(const vision::Pose& pose) const override {
    return table_.view_of(pose).value_or(table_.size());
  }

  const Matcher* matcher(int gallery_view, int probe_view) const override {
    const auto found = matchers_.find({gallery_view, probe_view});
    return found != matchers_.end() ? &found->second : &otherwise_;
  }

  vision::Pixels crop(const vision::Face& face, int /*view*/) const override {
    if (!source_.runs_network()) throw Error("this model reads stored vectors, and crops no photo");
    return vision::Recogniser::align(face);
  }

  vision::Pixels synthesise(const vision::Face& /*face*/, int /*view*/,
                            int /*to_view*/) const override {
    throw Error("method {} does not generate views", embedding_name);
  }

 private:
  void adopt(const PoseScorers& learnt) {
    table_ = learnt.views;
    views_ = table_.poses();
    for (const auto& [pair, scorer] : learnt.pairs) {
      matchers_.try_emplace(pair, source_, scorer);
      matchers_.try_emplace({pair.probe, pair.gallery}, source_, scorer.reversed());
    }
  }

  VectorSource source_;
  ViewTable table_;
  std::vector<vision::Pose> views_;
  VectorMatcher otherwise_;
  std::map<ViewPair, VectorMatcher> matchers_;
};

}  // namespace

void EmbeddingModel::write(ByteWriter& writer) const {
  source.write(writer);
  writer.value<uint8_t>(learnt ? 1 : 0);
  if (!learnt) return;

  learnt->views.write(writer);
  std::vector<Encoder> all = learnt->otherwise.encoders();
  for (const auto& [pair, scorer] : learnt->pairs) {
    std::ranges::copy(scorer.encoders(), std::back_inserter(all));
  }
  EncoderWriter encoders(writer, all);
  learnt->otherwise.write(writer, encoders);
  writer.value<uint64_t>(learnt->pairs.size());
  for (const auto& [pair, scorer] : learnt->pairs) {
    writer.value(pair);
    scorer.write(writer, encoders);
  }
}

EmbeddingModel EmbeddingModel::read(ByteReader& reader, const Permissions& permissions) {
  EmbeddingModel model{VectorSource::read(reader, permissions)};
  if (reader.value<uint8_t>() == 0) return model;

  ViewTable views = ViewTable::read(reader);
  EncoderReader encoders(reader, static_cast<Index>(model.source.dimensions()));
  const auto read_scorer = [&] {
    Scorer scorer = Scorer::read(reader, encoders);
    reader.require(scorer.is_inner_product(), "a score of vectors is not an inner product");
    return scorer;
  };
  PoseScorers& learnt = model.learnt.emplace(PoseScorers{std::move(views), read_scorer()});
  for (size_t left = reader.count(); left > 0; --left) {
    const auto pair = reader.value<ViewPair>();
    reader.require(
        0 <= pair.gallery && pair.gallery <= pair.probe && pair.probe < learnt.views.size(),
        "a pair refers to a missing view");
    reader.require(learnt.pairs.emplace(pair, read_scorer()).second, "a pair of views is repeated");
  }
  return model;
}

bool is_plain_cosine(const Matcher& matcher) {
  const auto* vectors = dynamic_cast<const VectorMatcher*>(&matcher);
  return vectors != nullptr && vectors->is_plain_cosine();
}

std::shared_ptr<const Verifier> make_verifier(EmbeddingModel model) {
  return std::make_shared<const EmbeddingVerifier>(std::move(model));
}

}  // namespace face::methods
