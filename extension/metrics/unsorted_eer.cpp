// Radix selection. The EER depends only on how many scores lie below, and at, the one score where
// FNMR reaches FMR. A histogram of the keys' leading digit shows which digit that score has; the
// other scores are dropped, and the next digit is found among the rest.
#include "metrics/unsorted_eer.h"

#include <utility>

#include "metrics/equal_error.h"
#include "metrics/huge_pages.h"

namespace face::metrics {
namespace {

using Blocks = std::vector<std::vector<uint64_t>>;

uint64_t size_of(const Blocks& blocks) {
  uint64_t size = 0;
  for (const auto& block : blocks) size += block.size();
  return size;
}

struct Digit {
  int shift;
  uint64_t mask;

  uint64_t of(uint64_t key) const { return (key >> shift) & mask; }

  std::vector<uint64_t> histogram(const Blocks& blocks) const {
    std::vector<uint64_t> counts(mask + 1);
    for (const auto& block : blocks) {
      for (const uint64_t key : block) ++counts[of(key)];
    }
    return counts;
  }

  void keep_only(uint64_t value, Blocks& blocks) const {
    for (auto& block : blocks) {
      std::erase_if(block, [*this, value](uint64_t key) { return of(key) != value; });
    }
  }
};

}  // namespace

void UnsortedEer::Keys::start_block() {
  const size_t capacity = std::clamp<size_t>(4 * open.size(), 64, 1 << 23);
  full.push_back(std::exchange(open, {}));
  reserve(open, capacity);
}

std::optional<double> UnsortedEer::finish() && {
  for (Keys& keys : kinds_) keys.full.push_back(std::move(keys.open));
  Blocks& impostor = kinds_[0].full;
  Blocks& genuine = kinds_[1].full;
  const Tally all{size_of(genuine), size_of(impostor)};
  if (all.genuine == 0 || all.impostor == 0) return std::nullopt;

  const int bits = all.total() > 1 << 18 ? 16 : 4;
  Tally below;
  for (Digit digit{64 - bits, (uint64_t{1} << bits) - 1}; digit.shift >= 0; digit.shift -= bits) {
    const std::vector<uint64_t> genuine_counts = digit.histogram(genuine);
    const std::vector<uint64_t> impostor_counts = digit.histogram(impostor);
    uint64_t value = 0;
    const auto up_to_value = [&] {
      return below + Tally{genuine_counts[value], impostor_counts[value]};
    };
    for (; imbalance(up_to_value(), all) < 0; ++value) below = up_to_value();
    digit.keep_only(value, genuine);
    digit.keep_only(value, impostor);
  }
  const Tally tied{size_of(genuine), size_of(impostor)};
  return Crossing{.before = below, .after = below + tied, .all = all}.interpolated();
}

}  // namespace face::metrics
