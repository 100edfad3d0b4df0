#include "model/verifier.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/face_batch.h"
#include "support/error.h"
#include "vision/registration.h"

namespace face::methods {
namespace {

std::vector<float> as_numbers(const Eigen::MatrixXf& column) {
  return {column.data(), column.data() + column.size()};
}

}  // namespace

Eigen::MatrixXf Matcher::encode(FaceBatch& faces, Side side) const {
  return scorer.templates(faces.run(source_, views, side), side);
}

std::vector<float> Matcher::encode(const Image& image, Side side) const {
  FaceBatch face({&image});
  return as_numbers(encode(face, side));
}

std::vector<float> Matcher::encode_features(const std::vector<float>& features, Side side) const {
  return as_numbers(
      scorer.templates(Eigen::VectorXf::Map(features.data(), std::ssize(features)), side));
}

Verifier::Verifier(Parts parts)
    : source_(std::move(parts.source)),
      needs_(source_->needs()),
      views_(std::move(parts.views)),
      poses_(views_.poses()) {
  for (const TrainedPair& pair : parts.pairs) matchers_.emplace_back(*source_, pair);
  for (const auto& [views, scorer, probe_as_gallery, gallery_as_probe] : parts.pairs) {
    if (!parts.symmetric || views.gallery == views.probe) continue;
    matchers_.emplace_back(
        *source_,
        TrainedPair{
            {views.probe, views.gallery}, scorer.reversed(), gallery_as_probe, probe_as_gallery});
  }
  std::vector<ViewPair> trained;
  std::map<ViewPair, size_t> places;
  for (const Matcher& matcher : matchers_) {
    places.emplace(matcher.views, trained.size());
    trained.push_back(matcher.views);
  }
  if (parts.otherwise) {
    matchers_.emplace_back(*source_, TrainedPair{{}, *parts.otherwise});
    poses_.emplace_back();
  }
  const auto serving = [&](ViewPair pair) -> const Matcher* {
    if (const auto exact = places.find(pair); exact != places.end())
      return &matchers_[exact->second];
    if (parts.otherwise) return &matchers_.back();
    const std::optional<size_t> nearest = views_.nearest_pair(pair, trained);
    return nearest ? &matchers_[*nearest] : nullptr;
  };
  for (int gallery = 0; gallery < std::ssize(poses_); ++gallery) {
    for (int probe = 0; probe < std::ssize(poses_); ++probe) {
      table_.push_back(serving({gallery, probe}));
    }
  }
}

std::optional<int> Verifier::view_of(const vision::Pose& pose) const {
  const std::optional<int> view = views_.view_of(pose);
  return view || std::ssize(poses_) == views_.size() ? view : views_.size();
}

vision::Pixels Verifier::synthesise(const Image& image, int view, int to_view) const {
  for (const Side side : {Side::probe, Side::gallery}) {
    const bool as_probe = side == Side::probe;
    const Matcher* pair = as_probe ? matcher(to_view, view) : matcher(view, to_view);
    if (pair == nullptr) continue;
    const Encoder& generator = as_probe ? pair->probe_as_gallery : pair->gallery_as_probe;
    if (!generator) continue;
    const vision::Pixels shape = source_->crop(image, view);
    if (generator.length() != Index{shape.width} * shape.height) {
      throw Error("damaged model: a generated view has the wrong size");
    }
    FaceBatch face({&image});
    return vision::to_pixels({shape.width, shape.height,
                              as_numbers(face.run(*source_, pair->views, side).output(generator))});
  }
  throw Error("this model does not generate pose {} from pose {}", quote(poses_[to_view].name),
              quote(poses_[view].name));
}

void read_pairs(ByteReader& reader, const ViewTable& views,
                const std::function<void(ViewPair)>& read_rest) {
  std::set<ViewPair> seen;
  for (size_t left = reader.count(); left > 0; --left) {
    const auto pair = reader.value<ViewPair>();
    const auto [lowest, highest] = std::minmax(pair.gallery, pair.probe);
    reader.require(lowest >= 0 && highest < views.size(), "a pair refers to a missing view");
    reader.require(seen.insert(pair).second, "a pair of views is repeated");
    read_rest(pair);
  }
  reader.require(!seen.empty(), "it has no pair of views");
}

void write_scorers(ByteWriter& writer, std::span<const TrainedPair> pairs,
                   const Scorer* otherwise) {
  std::vector<Encoder> all = otherwise != nullptr ? otherwise->encoders() : std::vector<Encoder>();
  for (const TrainedPair& pair : pairs) {
    all.append_range(pair.scorer.encoders());
    all.insert(all.end(), {pair.probe_as_gallery, pair.gallery_as_probe});
  }
  EncoderWriter encoders(writer, all);
  if (otherwise != nullptr) otherwise->write(writer, encoders);
  writer.value<uint64_t>(pairs.size());
  for (const TrainedPair& pair : pairs) {
    writer.value(pair.views);
    pair.scorer.write(writer, encoders);
    if (otherwise != nullptr) continue;
    encoders.write(pair.probe_as_gallery);
    encoders.write(pair.gallery_as_probe);
  }
}

void read_scorers(ByteReader& reader, Index features, bool has_otherwise, Verifier::Parts& parts) {
  EncoderReader encoders(reader, features);
  if (has_otherwise) parts.otherwise = Scorer::read(reader, encoders);
  read_pairs(reader, parts.views, [&](ViewPair views) {
    TrainedPair& pair =
        parts.pairs.emplace_back(TrainedPair{views, Scorer::read(reader, encoders)});
    if (has_otherwise) return;
    pair.probe_as_gallery = encoders.read();
    pair.gallery_as_probe = encoders.read();
  });
}

}  // namespace face::methods
