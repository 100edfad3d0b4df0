// A sample that needs no seed.
#pragma once

#include <algorithm>
#include <vector>

namespace face {

// At most `most` of `all`, in their order and starting with the first.
template <typename Range>
auto evenly_spaced(const Range& all, size_t most) {
  std::vector<std::ranges::range_value_t<Range>> some;
  const size_t count = std::min(most, all.size());
  some.reserve(count);
  for (size_t i = 0; i < count; ++i) some.push_back(all[i * all.size() / count]);
  return some;
}

}  // namespace face
