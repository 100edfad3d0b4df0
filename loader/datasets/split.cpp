#include "loader/datasets/split.h"

#include <numeric>

#include "support/random.h"

namespace face::loader {
namespace {

Population read_population(store::Database& database, const SplitOptions& options) {
  // Where a pose has no angles, the image's own estimate ranks it; with neither, it comes last.
  store::Statement rows = database.query(
      "SELECT subject, image.name, ?2 = '' OR pose IS ?2 FROM main.face_images AS image "
      "LEFT JOIN main.face_poses ON face_poses.name = pose WHERE substr(subject, 1, length(?1)) = "
      "?1 "
      "ORDER BY abs(coalesce(yaw, estimated_yaw, 1000)) + abs(coalesce(pitch, 0)), image.name",
      prefixed(options.dataset, ""), options.gallery_pose);
  Population population;
  while (rows.step()) {
    SubjectImages& images = population[rows.string(0)];
    const bool enrols = rows.integer(2) != 0 && images.gallery.size() < options.gallery_images;
    (enrols ? images.gallery : images.probes).push_back(rows.string(1));
  }
  return population;
}

}  // namespace

std::vector<Group> deal(const Population& population, const std::vector<size_t>& shares,
                        uint64_t seed) {
  Group all;
  for (const auto& [subject, images] : population) all.push_back(&images);
  Random(seed).shuffle(all);

  const size_t whole = std::reduce(shares.begin(), shares.end());
  std::vector<Group> groups;
  size_t dealt = 0;
  for (const size_t share : shares) {
    groups.emplace_back(all.begin() + all.size() * dealt / whole,
                        all.begin() + all.size() * (dealt + share) / whole);
    dealt += share;
  }
  return groups;
}

void add_world(Protocol& protocol, const std::string& fold, const Group& group) {
  for (const SubjectImages* images : group) {
    protocol.members.push_back({fold, "eval", "world", images->gallery});
    protocol.members.push_back({fold, "eval", "world", images->probes});
  }
}

void add_tested(Protocol& protocol, const std::string& fold, const std::string& split,
                const Group& group) {
  for (const SubjectImages* images : group) {
    protocol.members.push_back({fold, split, "gallery", images->gallery});
    protocol.members.push_back({fold, split, "probe", images->probes});
  }
}

void add_folds(Protocol& protocol, const Population& population, size_t folds, bool dev,
               uint64_t seed) {
  const std::vector<Group> groups = deal(population, std::vector<size_t>(folds, 1), seed);
  for (size_t tested = 0; tested < folds; ++tested) {
    const std::string fold = fmt::format("g{}", tested + 1);
    add_tested(protocol, fold, "eval", groups[tested]);
    if (dev) add_tested(protocol, fold, "dev", groups[(tested + 1) % folds]);
    for (size_t ahead = dev ? 2 : 1; ahead < folds; ++ahead)
      add_world(protocol, fold, groups[(tested + ahead) % folds]);
  }
}

Dataset split_stored(store::Database& database, const SplitOptions& options) {
  if (options.folds < (options.dev ? 3 : 2)) {
    throw Error("--folds is {}; expected at least 2, or 3 with --dev", options.folds);
  }
  const Population population = read_population(database, options);
  if (population.size() / 2 < options.folds) {
    throw Error("{} folds need at least {} subjects; found {}{}", options.folds, 2 * options.folds,
                population.size(),
                options.dataset.empty() ? "" : " in the dataset " + quote(options.dataset));
  }

  std::vector<std::string> without_gallery, without_probe;
  for (const auto& [subject, images] : population) {
    if (images.gallery.empty()) without_gallery.push_back(subject);
    if (images.probes.empty()) without_probe.push_back(subject);
  }
  if (without_gallery.size() == population.size())
    throw Error("no image has the pose {}", quote(options.gallery_pose));
  if (without_probe.size() == population.size())
    throw Error("no subject has an image left to be a probe");

  Dataset dataset;
  dataset.note("subjects without a gallery image, who are impostors only", without_gallery);
  dataset.note("subjects without a probe", without_probe);
  add_folds(dataset.protocols.emplace_back(Protocol{options.name}), population, options.folds,
            options.dev, options.seed);
  return dataset;
}

}  // namespace face::loader
