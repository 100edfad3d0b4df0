// The record that every reader of score files yields.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace face::loader {

// Empty text is unknown. All of it is valid only while the trial is being handed over.
struct Trial {
  double score = 0;  // NaN: a failure to acquire
  bool genuine = false;
  std::string_view gallery_subject;
  std::string_view probe_subject;
  std::string_view gallery_label;  // the file's names for the two samples
  std::string_view probe_label;
  std::string_view run;
  std::string_view split;
  std::string_view fold;
  std::string_view pose;
};

using TrialSink = std::function<void(const Trial&)>;

// bob's files can mark a genuine trial only by naming one subject twice. Where subjects are unknown
// these stand in for them on export, and are dropped again on import.
inline constexpr std::string_view unknown_subject = "(unknown)";
inline constexpr std::string_view other_unknown_subject = "(another)";

// One Value for each run, split, fold and pose, found quickly while trials stay in one group.
template <typename Value>
class ByGroup {
 public:
  using Group = std::array<std::string, 4>;

  // `make` gives the value of a new group.
  template <typename Make>
  Value& of(const Trial& trial, Make make) {
    const std::array names = {trial.run, trial.split, trial.fold, trial.pose};
    if (last_ == nullptr || !std::equal(names.begin(), names.end(), last_->first.begin())) {
      Group group;
      std::copy(names.begin(), names.end(), group.begin());
      auto found = groups.find(group);
      if (found == groups.end()) found = groups.emplace(group, make()).first;
      last_ = &*found;
    }
    return last_->second;
  }

  std::map<Group, Value> groups;

 private:
  std::pair<const Group, Value>* last_ = nullptr;
};

}  // namespace face::loader
