// Memory for millions of scores. Touching it page by page would take as long as sorting them, so
// the kernel is asked for huge pages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <sys/mman.h>

namespace face::metrics {

// For memory that has not been written yet. Only a hint, which the kernel may ignore.
inline void prefer_huge_pages(void* start, size_t bytes) {
  constexpr size_t page = 2 << 20;
  if (bytes < 2 * page) return;
  const size_t to_boundary = -reinterpret_cast<uintptr_t>(start) % page;
  madvise(static_cast<char*>(start) + to_boundary, (bytes - to_boundary) / page * page,
          MADV_HUGEPAGE);
}

template <typename T>
[[gnu::noinline]] void reserve(std::vector<T>& values, size_t capacity) {
  std::vector<T> larger;
  larger.reserve(capacity);
  prefer_huge_pages(larger.data(), capacity * sizeof(T));
  larger.assign(values.begin(), values.end());
  values = std::move(larger);
}

// Long strides copy less, and the room that stays unused is never touched.
template <typename T>
void append(std::vector<T>& values, T value) {
  if (values.size() == values.capacity()) {
    const size_t growth = values.size() < 1 << 24 ? 4 : 2;
    reserve(values, std::max<size_t>(16, growth * values.size()));
  }
  values.push_back(value);
}

}  // namespace face::metrics
