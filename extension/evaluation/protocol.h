// A protocol before it is stored: its images go by name.
#pragma once

#include <string>
#include <vector>

namespace face::evaluation {

inline constexpr const char* only_fold = "all";

// Images that share a role. They are given by name, so may come from an earlier import.
struct Members {
  std::string fold;
  std::string split;  // eval or dev
  std::string role;   // world, gallery or probe
  std::vector<std::string> images;
  std::string origin;
};

// Listed trials: each of `gallery` against each of `probes`.
struct Pairs {
  std::string fold;
  std::string split;
  std::vector<std::string> gallery;
  std::vector<std::string> probes;
  std::string origin;
};

struct Protocol {
  std::string name;
  bool closed_set = false;
  // A published list, of which the user may hold a part: absent images are reported, and join the
  // protocol when they are imported. Otherwise an absent image is an error.
  bool may_lack_images = false;
  std::vector<Members> members;
  std::vector<Pairs> pairs;
};

}  // namespace face::evaluation
