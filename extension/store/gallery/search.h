// Exact search of a gallery: what scoring every enrolled image would give.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/gallery/ranking.h"
#include "store/scoring/comparer.h"

namespace face::store {

inline constexpr size_t max_search_k = 1'000'000;

struct SearchRequest {
  std::string gallery;
  size_t k = 1;
  std::optional<std::vector<std::string>> subjects;  // only these
  bool may_save = true;                              // what it had to compute
};

// The hits of each probe; none for one without a usable face. The gallery is scanned once for all
// the probes of a view.
std::vector<std::vector<Hit>> search(Snapshot& snapshot, const Model& model,
                                     const SearchRequest& request, std::span<const Operand> probes);
std::vector<std::vector<Hit>> search(Snapshot& snapshot, const Model& model,
                                     const SearchRequest& request, const Encodings& faces);

// How many probes to pass to search() at a time, for its memory to stay bounded.
size_t probes_per_search(size_t k);

}  // namespace face::store
