// Numbers names in the order in which they first appear.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace face::metrics {

class NameIndex {
 public:
  NameIndex() = default;
  // A copy's keys would point into the original. Moving a deque allocates, and so may throw.
  NameIndex(NameIndex&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  NameIndex& operator=(NameIndex&&) = default;

  uint32_t number(std::string_view name) {
    if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
    const auto next = static_cast<uint32_t>(names_.size());
    numbers_.emplace(names_.emplace_back(name), next);
    return next;
  }

  const std::string& name(uint32_t number) const { return names_[number]; }
  size_t size() const { return names_.size(); }

 private:
  std::deque<std::string> names_;  // a deque never moves them
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

}  // namespace face::metrics
