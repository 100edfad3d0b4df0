// Gathers what is wrong with an import, so that one run reports many faults.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "loader/writer.h"

namespace face::loader {

class Faults {
 public:
  explicit Faults(const WriteOptions& options) : options_(options) {}

  // `way_on` is an option that gets past the fault; it is offered once, after all the faults.
  void add(std::string_view origin, std::string_view cause, std::string_view way_on = {});

  // Whether the new value should replace the stored one. By default it does not, and is a fault.
  bool resolve_conflict(std::string_view origin, std::string_view difference);

  void throw_if_any() const;

 private:
  const WriteOptions& options_;
  std::vector<std::string> messages_;
  std::set<std::string> ways_on_;
};

}  // namespace face::loader
