#include "methods/clustering/groups.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "kernels/dot.h"
#include "kernels/rounded_rows.h"

namespace face::methods {
namespace {

// Chosen with the default threshold; docs/collections.md says how.
constexpr float profile_allowance = 0.1F;
constexpr double profile_starts = 55;  // degrees of yaw
constexpr double profile_is_full = 75;

constexpr size_t rows_per_block = 1024;
constexpr size_t probes_per_task = 128;

// The groups that have a mean, in a row: the targets and then the probes.
class LinkFinder {
 public:
  LinkFinder(std::span<const FaceGroup> groups, const LinkSearch& search)
      : groups_(groups), search_(search), links_(search.probes.size()) {
    for (const size_t group : search.targets) add(group, 0);
    first_probe_ = means_.size();
    for (size_t i = 0; i < search.probes.size(); ++i) add(search.probes[i], i);
  }

  std::vector<std::vector<GroupLink>> run(Job& job) {
    if (first_probe_ == means_.size()) return std::move(links_);
    const size_t length = groups_[rows_.front().group].mean.size();
    const size_t rows = search_.among_probes ? means_.size() : first_probe_;
    blocks_.resize((rows + rows_per_block - 1) / rows_per_block);
    job.for_each(blocks_.size(), [&](size_t i) {
      const size_t first = i * rows_per_block;
      blocks_[i].emplace(std::span(means_).subspan(first, std::min(rows_per_block, rows - first)),
                         length);
    });
    const size_t tasks = (means_.size() - first_probe_ + probes_per_task - 1) / probes_per_task;
    job.for_each(
        tasks, [&](size_t i) { scan(first_probe_ + i * probes_per_task, job); }, "comparing faces");
    return std::move(links_);
  }

 private:
  struct Row {
    size_t group;
    size_t probe;  // its place among the search's
  };

  void add(size_t group, size_t probe) {
    if (groups_[group].mean.empty()) return;
    rows_.push_back({group, probe});
    means_.push_back(groups_[group].mean.data());
    if (groups_[group].profile > 0) allowance_ = profile_allowance;
  }

  void scan(size_t first, Job& job) {
    const size_t count = std::min(probes_per_task, means_.size() - first);
    std::vector<float> floors(count, search_.threshold - allowance_);  // of the cosine
    for (size_t i = 0; i < blocks_.size() && i * rows_per_block < first + count; ++i) {
      job.check();
      blocks_[i]->screen(std::span(means_).subspan(first, count), floors, [&](const auto& bound) {
        const size_t probe = first + bound.probe;
        const size_t target = i * rows_per_block + bound.row;
        if (target < probe) offer(rows_[probe], rows_[target].group, floors[bound.probe]);
      });
    }
  }

  void offer(const Row& probe, size_t target, float& floor) {
    const FaceGroup& own = groups_[probe.group];
    const GroupLink link{own.score(groups_[target]), probe.group, target};
    std::vector<GroupLink>& best = links_[probe.probe];
    if (!(link.score >= search_.threshold) || (best.size() == search_.most && link < best.back()))
      return;
    if (own.shares_a_photo(groups_[target])) return;
    if (search_.allows && !search_.allows(probe.group, target)) return;
    best.insert(std::ranges::find_if(best, [&](const GroupLink& other) { return other < link; }),
                link);
    if (best.size() > search_.most) best.pop_back();
    if (best.size() == search_.most) floor = best.back().score - allowance_;
  }

  std::span<const FaceGroup> groups_;
  const LinkSearch& search_;
  std::vector<Row> rows_;
  std::vector<const float*> means_;
  size_t first_probe_ = 0;
  float allowance_ = 0;  // the most that any pair gets
  std::vector<std::optional<kernels::RoundedRows>> blocks_;
  std::vector<std::vector<GroupLink>> links_;
};

}  // namespace

FaceGroup FaceGroup::of(GroupedFace face) {
  FaceGroup group;
  if (face.photo) group.photos.insert(*face.photo);
  if (face.is_usable && !face.vector.empty()) {
    group.mean = std::move(face.vector);
    group.usable = 1;
    group.profile = static_cast<float>(std::clamp(
        (std::abs(face.yaw) - profile_starts) / (profile_is_full - profile_starts), 0.0, 1.0));
  }
  return group;
}

void FaceGroup::absorb(FaceGroup other) {
  if (other.photos.size() > photos.size()) photos.swap(other.photos);
  photos.merge(other.photos);
  if (other.usable == 0) return;
  mean.resize(other.mean.size());
  usable += other.usable;
  const float share = static_cast<float>(other.usable) / static_cast<float>(usable);
  profile += share * (other.profile - profile);
  for (size_t i = 0; i < mean.size(); ++i) mean[i] += share * (other.mean[i] - mean[i]);
}

bool FaceGroup::shares_a_photo(const FaceGroup& other) const {
  const bool has_fewer = photos.size() < other.photos.size();
  const std::set<int64_t>& more = has_fewer ? other.photos : photos;
  return std::ranges::any_of(has_fewer ? photos : other.photos,
                             [&](int64_t photo) { return more.contains(photo); });
}

float FaceGroup::score(const FaceGroup& other) const {
  const float mixed = profile * (1 - other.profile) + other.profile * (1 - profile);
  return kernels::dot(mean.data(), other.mean.data(), mean.size()) + profile_allowance * mixed;
}

bool GroupLink::operator<(const GroupLink& other) const {
  return std::tie(score, other.probe, other.target) < std::tie(other.score, probe, target);
}

std::vector<std::vector<GroupLink>> find_links(std::span<const FaceGroup> groups,
                                               const LinkSearch& search, Job& job) {
  return LinkFinder(groups, search).run(job);
}

}  // namespace face::methods
