// The pages of `show`. Each needs no other file, and runs no script.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/people/album.h"

namespace face::cli {

inline constexpr int picture_side = 112;

// JPEGs by image id; empty for an image that is only a vector.
using Pictures = std::map<int64_t, Bytes>;

std::string people_page(const store::Album& album, const std::optional<std::string>& gallery,
                        const Pictures& pictures);

struct ShownHit {
  std::string subject;
  int64_t image_id = 0;
  double score = 0;
  bool is_match = false;
};

// One face of a probe.
struct ShownSearch {
  std::string probe;
  Bytes picture;
  std::string verdict;
  std::vector<ShownHit> hits;
};

std::string search_page(const std::string& gallery, const std::vector<ShownSearch>& searches,
                        const Pictures& pictures);

}  // namespace face::cli
