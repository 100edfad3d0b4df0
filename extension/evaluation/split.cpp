#include "evaluation/split.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "evaluation/folds.h"
#include "support/random.h"

namespace face::evaluation {
namespace {

People read_people(store::Database& database, const SplitOptions& options) {
  const Originals originals(database);
  // Where a pose has no angles, the image's own estimate ranks it; with neither, it comes last.
  store::Statement rows = database.query(
      "SELECT image.subject, image.name, ?2 = '' OR image.pose IS ?2, image.id"
      " FROM main.face_images AS image"
      " LEFT JOIN main.face_poses AS pose ON pose.name = image.pose WHERE substr(image.subject, 1, "
      "length(?1)) = ?1"
      " ORDER BY abs(coalesce(pose.yaw, image.estimated_yaw, 1000)) + abs(coalesce(pose.pitch, "
      "0)), image.name",
      options.dataset.empty() ? "" : options.dataset + '/', options.gallery_pose);
  People people;
  while (rows.step()) {
    if (originals.of(rows.integer(3)) != rows.integer(3)) continue;  // a photograph counts once
    SubjectImages& images = people[rows.string(0)];
    const bool enrols = rows.integer(2) != 0 && images.gallery.size() < options.gallery_images;
    (enrols ? images.gallery : images.probes).push_back(rows.string(1));
  }
  return people;
}

// The group is in a random order, so its first subjects are a random few.
void add_open_set(Protocol& protocol, const std::string& fold, const std::string& split,
                  const Share& group, double unknown) {
  const ptrdiff_t size = std::ssize(group);
  const ptrdiff_t strangers =
      unknown > 0 ? std::clamp<ptrdiff_t>(std::lround(unknown * size), 1, size - 1) : 0;
  for (const SubjectImages* images : std::span(group).first(strangers)) {
    protocol.members.push_back({fold, split, "probe", images->gallery});
    protocol.members.push_back({fold, split, "probe", images->probes});
  }
  add_tested(protocol, fold, split, {group.begin() + strangers, group.end()});
}

Split split_images(const People& people, const SplitOptions& options) {
  if (options.dev || options.unknown > 0 || options.gallery_images != 1 ||
      !options.gallery_pose.empty()) {
    throw Error(
        "--train-images (the option \"train_images\") draws the gallery itself, and has neither a "
        "development split nor unknown subjects");
  }
  Split split{{.name = options.name, .closed_set = true}};
  Random random(options.seed);
  for (const auto& [subject, own] : people) {
    std::vector<std::string> images = own.gallery;
    images.append_range(own.probes);
    if (images.size() <= options.train_images) split.without_probe.push_back(subject);
    for (size_t draw = 1; draw <= options.folds; ++draw) {
      random.shuffle(images);
      const auto cut = images.begin() + std::min(options.train_images, images.size());
      const std::string fold = fmt::format("g{}", draw);
      split.protocol.members.push_back({fold, "eval", "world", {images.begin(), cut}});
      split.protocol.members.push_back({fold, "eval", "gallery", {images.begin(), cut}});
      split.protocol.members.push_back({fold, "eval", "probe", {cut, images.end()}});
    }
  }
  if (split.without_probe.size() == people.size())
    throw Error("no subject has an image left to be a probe");
  return split;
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

void add_folds(Protocol& protocol, const People& people, size_t folds, bool dev, uint64_t seed,
               double unknown) {
  const std::vector<Share> groups = deal(people, std::vector<size_t>(folds, 1), seed);
  for (size_t tested = 0; tested < folds; ++tested) {
    const std::string fold = fmt::format("g{}", tested + 1);
    add_open_set(protocol, fold, "eval", groups[tested], unknown);
    if (dev) add_open_set(protocol, fold, "dev", groups[(tested + 1) % folds], unknown);
    for (size_t ahead = dev ? 2 : 1; ahead < folds; ++ahead)
      add_world(protocol, fold, groups[(tested + ahead) % folds]);
  }
}

Split split_stored(store::Database& database, const SplitOptions& options) {
  if (options.train_images > 0) return split_images(read_people(database, options), options);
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
  add_folds(split.protocol, people, options.folds, options.dev, options.seed, options.unknown);
  return split;
}

}  // namespace face::evaluation
