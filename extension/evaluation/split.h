// Seeded protocols for images that came without one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "evaluation/protocol.h"
#include "store/db/database.h"

namespace face::evaluation {

// One subject's images by what they are when the subject is tested. In training all are used.
struct SubjectImages {
  std::vector<std::string> gallery;
  std::vector<std::string> probes;
};

using People = std::map<std::string, SubjectImages>;
using Share = std::vector<const SubjectImages*>;

// Shuffles the subjects, and cuts them into groups whose sizes are in proportion to `shares`.
std::vector<Share> deal(const People& people, const std::vector<size_t>& shares, uint64_t seed);

void add_world(Protocol& protocol, const std::string& fold, const Share& group);
void add_tested(Protocol& protocol, const std::string& fold, const std::string& split,
                const Share& group);

// Folds g1, g2, ...: each tests one of as many equal groups, and trains on the others. With `dev`,
// the next group is the fold's development split instead of being trained on. The share `unknown`
// of a tested group have all their images as probes.
void add_folds(Protocol& protocol, const People& people, size_t folds, bool dev, uint64_t seed,
               double unknown = 0);

struct SplitOptions {
  std::string name;
  std::string dataset;  // only subjects with this prefix; empty for all
  size_t folds = 2;
  bool dev = false;
  uint64_t seed = 0;
  std::string gallery_pose;  // empty: each subject's most frontal images
  size_t gallery_images = 1;
  double unknown = 0;  // the share of each tested group that is not enrolled: an open set
  // Unless 0, each fold draws this many images of everyone to train and enrol, and tests the rest.
  size_t train_images = 0;
};

struct Split {
  Protocol protocol;
  std::vector<std::string> without_gallery;  // subjects, who are impostors only
  std::vector<std::string> without_probe;
};

// Such folds of the images that are stored, and whose subjects are known.
Split split_stored(store::Database& database, const SplitOptions& options);

}  // namespace face::evaluation
