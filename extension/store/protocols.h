// Reading a protocol: what each fold trains on, and what it compares.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/database.h"

namespace face::store {

// The trials of one split of one fold. Ids are in rising order.
struct Trials {
  std::string split;
  std::vector<int64_t> gallery;
  std::vector<int64_t> probes;
  // (probe, gallery image), sorted; empty if every probe meets every gallery image.
  std::vector<std::pair<int64_t, int64_t>> listed;
  // The images with the role 'gallery'. A subject with several is claimed once, on their mean.
  std::vector<int64_t> enrolled;
};

struct Fold {
  std::string protocol;
  std::string name;
  bool closed_set = false;
  std::vector<int64_t> world;
  std::vector<Trials> splits;
};

// Those that have trials. Throws Error for an unknown protocol, or one without any.
std::vector<std::string> fold_names(Database& database, std::string_view protocol);

Fold read_fold(Database& database, std::string_view protocol, std::string_view name);

}  // namespace face::store
