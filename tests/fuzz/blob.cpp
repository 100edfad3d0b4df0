#include "tests/fuzz/blob.h"

#include <algorithm>
#include <random>

namespace face::fuzz {

Bytes reseal(ByteView blob) {
  Bytes sealed(blob.begin(), blob.end());
  uint64_t checksum = 0;
  if (sealed.size() < sizeof checksum) return sealed;
  const size_t body = sealed.size() - sizeof checksum;
  checksum = hash64(blob.first(body));
  std::memcpy(&sealed[body], &checksum, sizeof checksum);
  return sealed;
}

}  // namespace face::fuzz

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

// A blob is nearly all floats, and inserting a byte anywhere ruins every field after it. So most
// mutations change a few bytes in place, at a count or an index: a small number, then zeros.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  constexpr size_t window = 8;
  std::minstd_rand random(seed);
  if (size <= window || random() % 8 == 0) return LLVMFuzzerMutate(data, size, capacity);

  std::vector<size_t> numbers;
  for (size_t i = 0; i + window < size; ++i) {
    if (data[i] != 0 && data[i + 1] == 0 && data[i + 2] == 0) numbers.push_back(i);
  }
  const bool anywhere = numbers.empty() || random() % 4 == 0;
  const size_t start = anywhere ? random() % (size - window) : numbers[random() % numbers.size()];
  const size_t length = size_t{1} << random() % 4;
  // Some draws reach the next field, which finds those that are zero.
  const size_t offset = std::min(start + window * (random() % 3 / 2), size - window);
  LLVMFuzzerMutate(data + offset, length, length);
  return size;
}
