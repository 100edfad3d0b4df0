// A score set's bytes, which docs/metrics.md specifies. Scores and subject numbers are stored in
// half their width wherever that loses nothing, so that 10^8 trials fit in one SQLite blob.
#include <algorithm>
#include <functional>
#include <limits>

#include "metrics/score_set.h"

namespace face::metrics {
namespace {

constexpr BlobFormat format{.tag = "FSCO", .version = 1, .name = "score set"};

// Far more than can be counted in a lifetime, and small enough that sums do not overflow.
constexpr uint64_t max_failures = uint64_t{1} << 53;

struct ShortPair {
  uint16_t gallery;
  uint16_t probe;
};

bool has_short_pairs(const ScoreSet& scores) { return scores.subjects.size() <= 1 << 16; }

bool are_floats(const std::vector<double>& scores) {
  return std::all_of(scores.begin(), scores.end(),
                     [](double score) { return static_cast<float>(score) == score; });
}

void write_scores(ByteWriter& writer, const TrialsOfKind& trials) {
  const bool narrow = are_floats(trials.scores);
  writer.value(trials.failures);
  writer.value<uint64_t>(narrow ? sizeof(float) : sizeof(double));
  if (!narrow) return writer.array(trials.scores);
  writer.array(std::vector<float>(trials.scores.begin(), trials.scores.end()));
}

void write_pairs(ByteWriter& writer, const std::vector<SubjectPair>& pairs, bool narrow) {
  if (!narrow) return writer.array(pairs);
  std::vector<ShortPair> narrowed(pairs.size());
  std::transform(pairs.begin(), pairs.end(), narrowed.begin(), [](SubjectPair pair) {
    return ShortPair{static_cast<uint16_t>(pair.gallery), static_cast<uint16_t>(pair.probe)};
  });
  writer.array(narrowed);
}

// An array of `Stored`, which may be unaligned, as the values that `widen` makes of it.
template <typename Stored, typename Widen>
auto widened(ByteView bytes, Widen widen) {
  std::vector<decltype(widen(Stored{}))> values(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    values[i] = widen(stored);
  }
  return values;
}

bool is_ascending(std::span<const double> scores) {
  double previous = -std::numeric_limits<double>::infinity();
  bool ascending = true;
  for (const double score : scores) {
    ascending &= previous <= score;  // false for a NaN too
    previous = score;
  }
  return ascending;
}

enum class Reading { copy, in_place };

// Returns the scores, which are in `trials` unless they could be left in place.
std::span<const double> read_scores(ByteReader& reader, TrialsOfKind& trials, Reading reading) {
  trials.failures = reader.value<uint64_t>();
  reader.require(trials.failures <= max_failures, "too many failures to acquire");
  const auto width = reader.value<uint64_t>();
  reader.require(width == sizeof(float) || width == sizeof(double), "unknown width of scores");
  const ByteView bytes = reader.view(width);

  std::span<const double> scores;
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % alignof(double) == 0;
  if (reading == Reading::in_place && width == sizeof(double) && aligned) {
    scores = {reinterpret_cast<const double*>(bytes.data()), bytes.size() / width};
  } else {
    const auto as_double = [](double score) { return score; };
    trials.scores = width == sizeof(double) ? widened<double>(bytes, as_double)
                                            : widened<float>(bytes, as_double);
    scores = trials.scores;
  }
  reader.require(is_ascending(scores), "scores are not in ascending order");
  return scores;
}

void read_pairs(ByteReader& reader, TrialsOfKind& trials, const ScoreSet& scores) {
  const auto widen = [](ShortPair pair) { return SubjectPair{pair.gallery, pair.probe}; };
  trials.pairs = has_short_pairs(scores) ? widened<ShortPair>(reader.view(sizeof(ShortPair)), widen)
                                         : reader.array<SubjectPair>();
  const size_t subjects = scores.subjects.size();
  reader.require(trials.pairs.size() == (subjects > 0 ? trials.size() : 0),
                 "scores and their subjects differ in number");
  const auto is_listed = [&](SubjectPair pair) {
    return pair.gallery < subjects && pair.probe < subjects;
  };
  reader.require(std::all_of(trials.pairs.begin(), trials.pairs.end(), is_listed),
                 "a trial's subject is not listed");
}

size_t largest_size(const ScoreSet& scores) {
  size_t bytes = 128;  // the header, the counts and the checksum
  for (const std::string& name : scores.subjects) bytes += sizeof(uint64_t) + name.size();
  for (const TrialsOfKind* trials : {&scores.genuine, &scores.impostor}) {
    bytes += trials->size() * sizeof(double) + trials->pairs.size() * sizeof(SubjectPair);
  }
  return bytes;
}

}  // namespace

Bytes ScoreSet::serialise() const {
  ByteWriter writer(format);
  writer.reserve(largest_size(*this));
  write_scores(writer, genuine);
  write_scores(writer, impostor);
  writer.value<uint64_t>(subjects.size());
  for (const std::string& name : subjects) writer.text(name);
  write_pairs(writer, genuine.pairs, has_short_pairs(*this));
  write_pairs(writer, impostor.pairs, has_short_pairs(*this));
  return std::move(writer).seal();
}

ScoreSet ScoreSet::parse(ByteView blob) {
  ByteReader reader(blob, format);
  ScoreSet scores;
  read_scores(reader, scores.genuine, Reading::copy);
  read_scores(reader, scores.impostor, Reading::copy);
  scores.subjects.resize(reader.count(sizeof(uint64_t)));
  for (std::string& name : scores.subjects) name = reader.text();
  reader.require(std::adjacent_find(scores.subjects.begin(), scores.subjects.end(),
                                    std::greater_equal<>()) == scores.subjects.end(),
                 "subjects are not in ascending order");
  read_pairs(reader, scores.genuine, scores);
  read_pairs(reader, scores.impostor, scores);
  reader.require_end();
  return scores;
}

ScoresInBlob::ScoresInBlob(ByteView blob) {
  ByteReader reader(blob, format);
  scores_.genuine = read_scores(reader, copied_.genuine, Reading::in_place);
  scores_.impostor = read_scores(reader, copied_.impostor, Reading::in_place);
  scores_.failures = copied_.genuine.failures + copied_.impostor.failures;
}

}  // namespace face::metrics
