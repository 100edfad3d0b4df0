#include "training/training_set.h"

#include <algorithm>
#include <map>

#include "support/evenly_spaced.h"

namespace face::methods {
namespace {

// Pairs grow with the square of a subject's images, and soon say nothing new.
constexpr size_t most_partners = 16;

std::map<int, std::vector<int>> images_by_identity(const View& view) {
  std::map<int, std::vector<int>> images;
  for (int image = 0; image < view.size(); ++image) {
    images[view.labels[image].identity].push_back(image);
  }
  return images;
}

}  // namespace

Matrix View::images() const {
  Matrix images(store->rows(), size());
  for (Index i = 0; i < size(); ++i) images.col(i) = store->col(columns[i]).cast<double>();
  return images;
}

Matrix View::images(std::span<const int> features) const {
  return (*store)(features, columns).cast<double>();
}

Eigen::MatrixXf View::sample(Index count) const {
  return (*store)(Eigen::all, evenly_spaced(columns, count));
}

GenuinePairs genuine_pairs(const View& gallery, const View& probe) {
  GenuinePairs pairs;
  auto probe_images = images_by_identity(probe);
  for (const auto& [identity, galleries] : images_by_identity(gallery)) {
    const std::vector<int>& probes = probe_images[identity];
    const size_t stride = 1 + std::min(galleries.size(), probes.size()) / (most_partners + 1);
    for (size_t i = 0; i < galleries.size(); ++i) {
      // Those with i + j a multiple of the stride, which treats both sides alike.
      for (size_t j = (stride - i % stride) % stride; j < probes.size(); j += stride) {
        if (gallery.labels[galleries[i]].photo == probe.labels[probes[j]].photo) continue;
        pairs.gallery.push_back(galleries[i]);
        pairs.probe.push_back(probes[j]);
      }
    }
  }
  return pairs;
}

}  // namespace face::methods
