#include "methods/framework/selection.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/random.h"

namespace face::methods {
namespace {

using Images = std::vector<const Sample*>;

// Also bounds a subject whose every image has a pose of its own.
constexpr size_t most_images_per_subject = 64;

// Fingerprints are hashes, so the first few in their order are a fair draw.
Images thinned(Images images, size_t per_pose) {
  const auto key = [](const Sample* image) {
    return std::tie(image->fingerprint, image->face->pose.name);
  };
  std::ranges::sort(images, {}, key);
  std::map<std::string_view, size_t> taken;
  Images kept;
  for (const Sample* image : images) {
    if (kept.size() == most_images_per_subject) break;
    if (!kept.empty() && key(kept.back()) == key(image)) continue;
    if (++taken[image->face->pose.name] <= per_pose) kept.push_back(image);
  }
  return kept;
}

}  // namespace

std::vector<Sample> select_samples(std::span<const Sample> samples, const Usable& usable,
                                   const SelectionLimits& limits, uint64_t seed) {
  std::map<std::string_view, Images> by_name;
  for (const Sample& sample : samples) {
    if (sample.face && usable(*sample.face)) by_name[sample.subject].push_back(&sample);
  }
  std::vector<Images> subjects;
  subjects.reserve(by_name.size());
  for (auto& [name, images] : by_name) {
    subjects.push_back(thinned(std::move(images), limits.images_per_pose));
  }
  Random(seed).shuffle(subjects);
  std::stable_partition(subjects.begin(), subjects.end(),
                        [](const Images& images) { return images.size() > 1; });

  std::vector<Sample> selected;
  for (size_t i = 0; i < subjects.size() && selected.size() < limits.images; ++i) {
    if (subjects[i].size() == 1 && i >= limits.subjects_with_one) break;
    for (const Sample* image : subjects[i]) selected.push_back(*image);
  }
  return selected;
}

}  // namespace face::methods
