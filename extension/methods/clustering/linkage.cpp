// Only each group's best few links are held, so memory is linear even if one person is in every
// photo. Groups whose lists were cut short are searched again once the links have run out.
#include "methods/clustering/linkage.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace face::methods {
namespace {

constexpr size_t links_kept = 12;

// Every merge shifts a group's other scores. A link that fell by less than this keeps its turn,
// which bounds how often it can go back into the queue.
constexpr float negligible_fall = 0.002F;

class Linkage {
 public:
  Linkage(size_t known_people, float threshold, Job& job)
      : known_people_(known_people), threshold_(threshold), job_(job), groups_(known_people) {}

  std::optional<size_t> add(GroupedFace face) {
    if (const auto person = face.person) {
      groups_[*person].absorb(FaceGroup::of(std::move(face)));
      return person;
    }
    if (face.vector.empty()) return std::nullopt;
    (face.is_usable ? usable_ : unusable_).push_back(groups_.size());
    face.is_usable = true;  // it needs its vector as a probe
    groups_.push_back(FaceGroup::of(std::move(face)));
    return groups_.size() - 1;
  }

  void run() {
    parents_.resize(groups_.size());
    std::ranges::iota(parents_, 0);
    for (std::vector<size_t> probes = usable_; !probes.empty();) probes = merge_round(probes);
    attach_unusable();
  }

  size_t root(size_t group) {
    while (parents_[group] != group) group = parents_[group] = parents_[parents_[group]];
    return group;
  }

 private:
  using Queue = std::priority_queue<GroupLink>;

  bool are_both_known(size_t a, size_t b) const { return std::max(a, b) < known_people_; }

  // `probes` are in order.
  LinkSearch search_for(const std::vector<size_t>& probes) const {
    LinkSearch search{.probes = probes,
                      .threshold = threshold_,
                      .most = links_kept,
                      .allows = [this](size_t a, size_t b) { return !are_both_known(a, b); }};
    for (size_t group = 0; group < groups_.size(); ++group) {
      if (parents_[group] == group && !std::ranges::binary_search(probes, group) &&
          !std::ranges::binary_search(unusable_, group)) {
        search.targets.push_back(group);
      }
    }
    return search;
  }

  // Returns the groups that may have links which this round did not see.
  std::vector<size_t> merge_round(const std::vector<size_t>& probes) {
    Queue queue;
    std::vector<size_t> cut_short;
    for (const auto& links : find_links(groups_, search_for(probes), job_)) {
      for (const GroupLink& link : links) queue.push(link);
      if (links.size() == links_kept) cut_short.push_back(links.front().probe);
    }
    while (!queue.empty()) take_best(queue);
    std::set<size_t> roots;
    for (const size_t group : cut_short) roots.insert(root(group));
    return {roots.begin(), roots.end()};
  }

  // A merged group scores between its parts, so an old link's score is as good as an upper bound.
  void take_best(Queue& queue) {
    const GroupLink link = queue.top();
    queue.pop();
    const size_t a = root(link.probe);
    const size_t b = root(link.target);
    if (a == b || are_both_known(a, b)) return;
    job_.check();
    const float score = groups_[a].score(groups_[b]);
    if (score < threshold_) return;
    if (score < link.score - negligible_fall) {
      queue.push({score, a, b});
    } else if (!groups_[a].shares_a_photo(groups_[b])) {
      join(std::max(a, b), std::min(a, b));
    }
  }

  void attach_unusable() {
    LinkSearch search = search_for(unusable_);
    search.among_probes = false;
    Queue queue;
    for (const auto& links : find_links(groups_, search, job_)) {
      for (const GroupLink& link : links) queue.push(link);
    }
    for (; !queue.empty(); queue.pop()) {
      const GroupLink& link = queue.top();
      FaceGroup& face = groups_[link.probe];
      if (parents_[link.probe] != link.probe || face.shares_a_photo(groups_[link.target])) continue;
      face.usable = 0;
      join(link.probe, link.target);
    }
  }

  void join(size_t group, size_t into) {
    groups_[into].absorb(std::move(groups_[group]));
    parents_[group] = into;
  }

  size_t known_people_;
  float threshold_;
  Job& job_;
  std::vector<FaceGroup> groups_;  // the known people, and then one for each other face
  std::vector<size_t> parents_;
  std::vector<size_t> usable_;
  std::vector<size_t> unusable_;
};

}  // namespace

std::vector<std::optional<size_t>> link_faces(std::vector<GroupedFace> faces, size_t known_people,
                                              float threshold, Job& job) {
  Linkage linkage(known_people, threshold, job);
  std::vector<std::optional<size_t>> people;
  people.reserve(faces.size());
  for (GroupedFace& face : faces) people.push_back(linkage.add(std::move(face)));
  linkage.run();

  std::vector<size_t> numbers(known_people + faces.size(), SIZE_MAX);
  std::iota(numbers.begin(), numbers.begin() + known_people, 0);
  size_t count = known_people;
  for (std::optional<size_t>& person : people) {
    if (!person) continue;
    size_t& number = numbers[linkage.root(*person)];
    if (number == SIZE_MAX) number = count++;
    person = number;
  }
  return people;
}

}  // namespace face::methods
