// Radix selection. The EER depends only on how many scores lie below, and at, the one score where
// FNMR reaches FMR. A histogram of the keys' leading digit shows which digit that score has; the
// other scores are dropped, and the next digit is found among the rest.
#include "metrics/unsorted_eer.h"

#include <vector>

#include "metrics/equal_error.h"

namespace face::metrics {

std::optional<double> UnsortedEer::finish() && {
  const Tally all{genuine_.size(), impostor_.size()};
  if (all.genuine == 0 || all.impostor == 0) return std::nullopt;

  const int digit_bits = all.genuine + all.impostor > 1 << 18 ? 16 : 4;
  const uint64_t digits = 1 << digit_bits;
  Tally below;
  for (int shift = 64 - digit_bits; shift >= 0; shift -= digit_bits) {
    const auto digit_of = [&](uint64_t key) { return (key >> shift) & (digits - 1); };
    std::vector<Tally> histogram(digits);
    for (const uint64_t key : genuine_) ++histogram[digit_of(key)].genuine;
    for (const uint64_t key : impostor_) ++histogram[digit_of(key)].impostor;

    uint64_t digit = 0;
    while (imbalance(below + histogram[digit], all) < 0) below = below + histogram[digit++];
    const auto is_elsewhere = [&](uint64_t key) { return digit_of(key) != digit; };
    std::erase_if(genuine_, is_elsewhere);
    std::erase_if(impostor_, is_elsewhere);
  }
  const Tally tied{genuine_.size(), impostor_.size()};
  return Crossing{.before = below, .after = below + tied, .all = all}.interpolated();
}

}  // namespace face::metrics
