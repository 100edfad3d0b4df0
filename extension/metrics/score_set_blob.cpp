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

template <typename Value, typename Narrow>
void write_narrowed(ByteWriter& writer, const std::vector<Value>& values, Narrow narrow) {
  writer.value<uint64_t>(values.size());
  for (const Value& value : values) writer.value(narrow(value));
}

template <typename Stored, typename Widen>
auto read_widened(ByteReader& reader, Widen widen) {
  const ByteView bytes = reader.view(sizeof(Stored));
  std::vector<decltype(widen(Stored{}))> values(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    values[i] = widen(stored);
  }
  return values;
}

void write_trials(ByteWriter& writer, const Trials& trials, bool short_pairs) {
  writer.value(trials.failures);
  if (are_floats(trials.scores)) {
    writer.value<uint8_t>(sizeof(float));
    write_narrowed(writer, trials.scores, [](double score) { return static_cast<float>(score); });
  } else {
    writer.value<uint8_t>(sizeof(double));
    writer.array(trials.scores);
  }
  if (short_pairs) {
    write_narrowed(writer, trials.pairs, [](SubjectPair pair) {
      return ShortPair{static_cast<uint16_t>(pair.gallery), static_cast<uint16_t>(pair.probe)};
    });
  } else {
    writer.array(trials.pairs);
  }
}

std::vector<double> read_scores(ByteReader& reader) {
  const auto width = reader.value<uint8_t>();
  reader.require(width == sizeof(float) || width == sizeof(double), "unknown width of scores");
  std::vector<double> scores =
      width == sizeof(double) ? reader.array<double>()
                              : read_widened<float>(reader, [](double score) { return score; });
  double previous = -std::numeric_limits<double>::infinity();
  bool ascending = true;
  for (const double score : scores) {
    ascending &= previous <= score;  // false for a NaN too
    previous = score;
  }
  reader.require(ascending, "scores are not in ascending order");
  return scores;
}

std::vector<SubjectPair> read_pairs(ByteReader& reader, bool short_pairs) {
  if (!short_pairs) return reader.array<SubjectPair>();
  return read_widened<ShortPair>(reader, [](ShortPair pair) {
    return SubjectPair{pair.gallery, pair.probe};
  });
}

Trials read_trials(ByteReader& reader, const ScoreSet& scores) {
  Trials trials;
  trials.failures = reader.value<uint64_t>();
  reader.require(trials.failures <= max_failures, "too many failures to acquire");
  trials.scores = read_scores(reader);
  trials.pairs = read_pairs(reader, has_short_pairs(scores));
  const size_t subjects = scores.subjects.size();
  reader.require(trials.pairs.size() == (subjects > 0 ? trials.size() : 0),
                 "scores and their subjects differ in number");
  const auto is_listed = [&](SubjectPair pair) {
    return pair.gallery < subjects && pair.probe < subjects;
  };
  reader.require(std::all_of(trials.pairs.begin(), trials.pairs.end(), is_listed),
                 "a trial's subject is not listed");
  return trials;
}

size_t largest_size(const ScoreSet& scores) {
  size_t bytes = 128;  // the header, the counts and the checksum
  for (const std::string& name : scores.subjects) bytes += sizeof(uint64_t) + name.size();
  for (const Trials* trials : {&scores.genuine, &scores.impostor}) {
    bytes += trials->size() * sizeof(double) + trials->pairs.size() * sizeof(SubjectPair);
  }
  return bytes;
}

}  // namespace

Bytes ScoreSet::serialise() const {
  ByteWriter writer(format);
  writer.reserve(largest_size(*this));
  writer.value<uint64_t>(subjects.size());
  for (const std::string& name : subjects) writer.text(name);
  write_trials(writer, genuine, has_short_pairs(*this));
  write_trials(writer, impostor, has_short_pairs(*this));
  return std::move(writer).seal();
}

ScoreSet ScoreSet::parse(ByteView blob) {
  ByteReader reader(blob, format);
  ScoreSet scores;
  scores.subjects.resize(reader.count(sizeof(uint64_t)));
  for (std::string& name : scores.subjects) name = reader.text();
  reader.require(std::adjacent_find(scores.subjects.begin(), scores.subjects.end(),
                                    std::greater_equal<>()) == scores.subjects.end(),
                 "subjects are not in ascending order");
  scores.genuine = read_trials(reader, scores);
  scores.impostor = read_trials(reader, scores);
  reader.require_end();
  return scores;
}

}  // namespace face::metrics
