#include "evaluation/split.h"

#include <numeric>

#include "support/random.h"

namespace face::evaluation {
namespace {

People read_people(store::Database& database, const SplitOptions& options) {
  // Where a pose has no angles, the image's own estimate ranks it; with neither, it comes last.
  store::Statement rows = database.query(
      "SELECT image.subject, image.name, ?2 = '' OR image.pose IS ?2 FROM main.face_images AS image"
      " LEFT JOIN main.face_poses AS pose ON pose.name = image.pose WHERE substr(image.subject, 1, "
      "length(?1)) = ?1"
      " ORDER BY abs(coalesce(pose.yaw, image.estimated_yaw, 1000)) + abs(coalesce(pose.pitch, "
      "0)), image.name",
      options.dataset.empty() ? "" : options.dataset + '/', options.gallery_pose);
  People people;
  while (rows.step()) {
    SubjectImages& images = people[rows.string(0)];
    const bool enrols = rows.integer(2) != 0 && images.gallery.size() < options.gallery_images;
    (enrols ? images.gallery : images.probes).push_back(rows.string(1));
  }
  return people;
}

}  // namespace

std::vector<Share> deal(const People& people, const std::vector<size_t>& shares, uint64_t seed) {
  Share all;
  for (const auto& [subject, images] : people) all.push_back(&images);
  Random(seed).shuffle(all);

  const size_t whole = std::reduce(shares.begin(), shares.end());
  std::vector<Share> groups;
  size_t dealt = 0;
  for (const size_t share : shares) {
    groups.emplace_back(all.begin() + all.size() * dealt / whole,
                        all.begin() + all.size() * (dealt + share) / whole);
    dealt += share;
  }
  return groups;
}

void add_world(Protocol& protocol, const std::string& fold, const Share& group) {
  for (const SubjectImages* images : group) {
    protocol.members.push_back({fold, "eval", "world", images->gallery});
    protocol.members.push_back({fold, "eval", "world", images->probes});
  }
}

void add_tested(Protocol& protocol, const std::string& fold, const std::string& split,
                const Share& group) {
  for (const SubjectImages* images : group) {
    protocol.members.push_back({fold, split, "gallery", images->gallery});
    protocol.members.push_back({fold, split, "probe", images->probes});
  }
}

void add_folds(Protocol& protocol, const People& people, size_t folds, bool dev, uint64_t seed) {
  const std::vector<Share> groups = deal(people, std::vector<size_t>(folds, 1), seed);
  for (size_t tested = 0; tested < folds; ++tested) {
    const std::string fold = fmt::format("g{}", tested + 1);
    add_tested(protocol, fold, "eval", groups[tested]);
    if (dev) add_tested(protocol, fold, "dev", groups[(tested + 1) % folds]);
    for (size_t ahead = dev ? 2 : 1; ahead < folds; ++ahead)
      add_world(protocol, fold, groups[(tested + ahead) % folds]);
  }
}

Split split_stored(store::Database& database, const SplitOptions& options) {
  if (options.folds < (options.dev ? 3 : 2)) {
    throw Error(
        "the number of folds is {}; expected at least 2, or 3 with --dev (the option \"dev\")",
        options.folds);
  }
  const People people = read_people(database, options);
  if (people.size() / 2 < options.folds) {
    throw Error("{} folds need at least {} subjects; found {}{}", options.folds, 2 * options.folds,
                people.size(),
                options.dataset.empty() ? "" : " in the dataset " + quote(options.dataset));
  }

  std::vector<std::string> without_gallery, without_probe;
  for (const auto& [subject, images] : people) {
    if (images.gallery.empty()) without_gallery.push_back(subject);
    if (images.probes.empty()) without_probe.push_back(subject);
  }
  if (without_gallery.size() == people.size())
    throw Error("no image has the pose {}", quote(options.gallery_pose));
  if (without_probe.size() == people.size())
    throw Error("no subject has an image left to be a probe");

  Split split{{options.name}, without_gallery, without_probe};
  add_folds(split.protocol, people, options.folds, options.dev, options.seed);
  return split;
}

}  // namespace face::evaluation
