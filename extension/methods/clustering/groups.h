// Groups of faces, and the search for groups that are alike.
//
// Two faces' likeness is their cosine, plus an allowance if just one is in profile: such pairs of
// one person score lower, while two strangers' profiles score higher. Both terms are linear in each
// face, so a group is known by its means, and no table of all pairs is ever held.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "support/job.h"

namespace face::methods {

struct GroupedFace {
  std::vector<float> vector;     // of unit length; empty if the image has no face
  bool is_usable = true;         // as a reference: faces that share a defect look alike
  std::optional<int64_t> photo;  // if other faces are in it too
  std::optional<size_t> person;  // if known; people are numbered from 0
  double yaw = 0;
};

struct FaceGroup {
  std::vector<float> mean;  // of the usable faces; empty if there is none
  float profile = 0;        // likewise, of how far each is in profile, from 0 to 1
  size_t usable = 0;
  std::set<int64_t> photos;

  static FaceGroup of(GroupedFace face);
  void absorb(FaceGroup other);
  bool shares_a_photo(const FaceGroup& other) const;
  float score(const FaceGroup& other) const;  // the mean likeness
};

struct GroupLink {
  float score;
  size_t probe;
  size_t target;

  // The better link is the greater. Ties go to the earlier groups, so that results are repeatable.
  bool operator<(const GroupLink& other) const;
};

struct LinkSearch {
  std::vector<size_t> targets;  // indexes of groups
  std::vector<size_t> probes;   // each meets the targets, and perhaps the probes before it
  bool among_probes = true;
  float threshold = 0;
  size_t most = 1;  // for each probe
  std::function<bool(size_t probe, size_t target)> allows;
};

// For each probe, its best links that reach the threshold, best first. Exact. Groups without a
// mean, and two that share a photo, are never linked.
std::vector<std::vector<GroupLink>> find_links(std::span<const FaceGroup> groups,
                                               const LinkSearch& search, Job& job);

}  // namespace face::methods
