// The record that every reader of score files yields.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "store/records/scores.h"

namespace face::loader {

using store::ScoreRow;
using TrialSink = std::function<void(const ScoreRow&)>;

struct StoredImage {
  int64_t id;
  std::string_view subject;
};

// The stored image that a label names, if there is one and its subject is known.
using FindImage = std::function<std::optional<StoredImage>(std::string_view label)>;

// bob's files can mark a genuine trial only by naming one subject twice. Where subjects are unknown
// these stand in for them on export, and are dropped again on import.
inline constexpr std::string_view unknown_subject = "(unknown)";
inline constexpr std::string_view other_unknown_subject = "(another)";

// OpenBR and others write the greatest float or double, with either sign, where they have no score.
inline double unless_placeholder(double score) {
  return std::abs(score) >= 3.4e38 && std::isfinite(score)
             ? std::numeric_limits<double>::quiet_NaN()
             : score;
}

// One Value for each run, split, fold and pose, found quickly while trials stay in one group.
template <typename Value>
class ByGroup {
 public:
  using Key = std::array<std::string, 4>;

  // `make` gives the value of a new group.
  template <typename Make>
  Value& of(const ScoreRow& trial, Make make) {
    const std::array names = {trial.run, trial.split, trial.fold, trial.pose};
    if (last_ == nullptr || !std::equal(names.begin(), names.end(), last_->first.begin())) {
      Key group;
      std::copy(names.begin(), names.end(), group.begin());
      auto found = groups.find(group);
      if (found == groups.end()) found = groups.emplace(group, make()).first;
      last_ = &*found;
    }
    return last_->second;
  }

  std::map<Key, Value> groups;

 private:
  std::pair<const Key, Value>* last_ = nullptr;
};

}  // namespace face::loader
