// Reading a protocol: what each fold trains on, and what it compares.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/db/database.h"

namespace face::evaluation {

using store::Database;
using store::Statement;

// The trials of one split of one fold. Ids are in rising order.
struct FoldSplit {
  std::string split;
  std::vector<int64_t> gallery;
  std::vector<int64_t> probes;
  // (probe, gallery image), sorted; empty if every probe meets every gallery image.
  std::vector<std::pair<int64_t, int64_t>> listed;
  // The images with the role 'gallery'. A subject with several is claimed once, on their mean.
  std::vector<int64_t> enrolled;

  // Of both sides.
  std::vector<int64_t> images() const {
    std::vector<int64_t> ids = gallery;
    ids.insert(ids.end(), probes.begin(), probes.end());
    return ids;
  }
};

struct ProtocolFold {
  std::string protocol;
  std::string name;
  bool closed_set = false;
  std::vector<int64_t> world;
  std::vector<FoldSplit> splits;
};

// Throws Error for an image whose subject is not known.
std::string subject_of(Database& database, int64_t id);
std::set<std::string> subjects_of(Database& database, const std::vector<int64_t>& ids);

// Those that have trials. Throws Error for an unknown protocol, or one without any.
std::vector<std::string> fold_names(Database& database, std::string_view protocol);

ProtocolFold read_fold(Database& database, std::string_view protocol, std::string_view name);

}  // namespace face::evaluation
