// A distribution sort on the scores' bits. Each level spreads its own range of keys over about as
// many buckets as it has items, so two levels usually do, and no input needs more than a dozen.
#include "metrics/sort.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>

#include "metrics/huge_pages.h"

namespace face::metrics {
namespace {

constexpr size_t few = 32;  // insertion sorts this many faster than another level would
constexpr int most_bucket_bits = 18;

struct Trial {
  double score;
  SubjectPair pair;

  bool operator<(const Trial& other) const {
    return std::tie(score, pair.gallery, pair.probe) <
           std::tie(other.score, other.pair.gallery, other.pair.probe);
  }
};

double score_of(double score) { return score; }
double score_of(const Trial& trial) { return trial.score; }

// `from` and `to` may be the same.
template <typename Item>
void insert_in_order(std::span<Item> from, std::span<Item> to) {
  for (size_t next = 0; next < from.size(); ++next) {
    const Item item = from[next];
    size_t place = next;
    for (; place > 0 && item < to[place - 1]; --place) to[place] = to[place - 1];
    to[place] = item;
  }
}

template <typename Item>
void distribute(std::span<Item> items, std::span<Item> scratch) {
  if (items.size() <= few) return insert_in_order(items, items);
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  for (const Item& item : items) {
    lowest = std::min(lowest, sort_key(score_of(item)));
    highest = std::max(highest, sort_key(score_of(item)));
  }
  if (lowest == highest) {
    if (!std::is_sorted(items.begin(), items.end())) std::sort(items.begin(), items.end());
    return;
  }

  const int bucket_bits = std::min<int>(most_bucket_bits, std::bit_width(items.size()) + 1);
  const int shift = std::max(0, static_cast<int>(std::bit_width(highest - lowest)) - bucket_bits);
  const auto bucket = [&](const Item& item) {
    return (sort_key(score_of(item)) - lowest) >> shift;
  };
  std::vector<uint32_t> places(((highest - lowest) >> shift) + 1);
  for (const Item& item : items) ++places[bucket(item)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const Item& item : items) scratch[places[bucket(item)]++] = item;

  size_t start = 0;
  for (const size_t end : places) {
    const size_t size = end - start;
    if (size > few) distribute(scratch.subspan(start, size), items.subspan(start, size));
    start = end;
  }
  insert_in_order(scratch, items);
}

template <typename Item>
void sort(std::vector<Item>& items) {
  if (items.size() > UINT32_MAX) return std::sort(items.begin(), items.end());
  const auto scratch = std::make_unique_for_overwrite<Item[]>(items.size());
  prefer_huge_pages(scratch.get(), items.size() * sizeof(Item));
  distribute<Item>(items, {scratch.get(), items.size()});
}

}  // namespace

void sort(TrialsOfKind& trials) {
  if (trials.pairs.empty()) return sort(trials.scores);
  std::vector<Trial> rows;
  reserve(rows, trials.size());
  for (size_t i = 0; i < trials.size(); ++i) rows.push_back({trials.scores[i], trials.pairs[i]});
  trials = {.failures = trials.failures};  // makes room for the scratch copy
  sort(rows);
  reserve(trials.scores, rows.size());
  reserve(trials.pairs, rows.size());
  for (const Trial& row : rows) {
    trials.scores.push_back(row.score);
    trials.pairs.push_back(row.pair);
  }
}

}  // namespace face::metrics
