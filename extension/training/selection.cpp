#include "training/selection.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/random.h"

namespace face::methods {
namespace {

using Photos = std::vector<Image*>;

// Also bounds a subject whose every image has a pose of its own.
constexpr size_t most_photos_per_subject = 64;

// Fingerprints are hashes, so the first few in their order are a fair draw.
Photos thinned(Photos images, size_t per_pose) {
  const auto key = [](const Image* image) {
    return std::tie(image->fingerprint, image->pose.name);
  };
  std::ranges::sort(images, {}, key);
  std::map<std::string_view, size_t> taken;
  Photos kept;
  for (Image* image : images) {
    if (kept.size() == most_photos_per_subject) break;
    if (!kept.empty() && key(kept.back()) == key(image)) continue;
    if (++taken[image->pose.name] <= per_pose) kept.push_back(image);
  }
  return kept;
}

}  // namespace

std::vector<Image> select_images(std::vector<Image> all, const SelectionLimits& limits,
                                 uint64_t seed) {
  std::map<std::string_view, Photos> by_name;
  for (Image& image : all) by_name[image.subject].push_back(&image);
  std::vector<Photos> subjects;
  subjects.reserve(by_name.size());
  for (auto& [name, images] : by_name) {
    subjects.push_back(thinned(std::move(images), limits.images_per_pose));
  }
  Random(seed).shuffle(subjects);
  std::stable_partition(subjects.begin(), subjects.end(),
                        [](const Photos& images) { return images.size() > 1; });

  std::vector<Image> selected;
  for (size_t i = 0; i < subjects.size() && selected.size() < limits.images; ++i) {
    if (subjects[i].size() == 1 && i >= limits.subjects_with_one) break;
    for (Image* image : subjects[i]) selected.push_back(std::move(*image));
  }
  return selected;
}

}  // namespace face::methods
