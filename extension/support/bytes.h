// Reading and writing the binary formats: models, score sets and search blocks.
//
// A sealed blob is a four-byte tag, a 32-bit format version, its fields, and the XXH3-64 checksum
// of all that. Numbers are little-endian; strings and arrays follow their 64-bit length. The
// checksum only catches accidents, so readers still validate every size and value that they use.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace face {

static_assert(std::endian::native == std::endian::little, "blobs are stored little-endian");

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline ByteView bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

template <typename T>
ByteView bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)};
}

// Whole elements only. Copies, since stored bytes may be unaligned.
template <typename T>
std::vector<T> values_in(ByteView bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// 32 hex digits that identify content (XXH3-128). Not proof against forgery.
std::string fingerprint(ByteView bytes);

// The same on every machine, unlike std::hash, and so fit to be stored.
uint64_t hash64(ByteView bytes, uint64_t seed = 0);

struct BlobFormat {
  std::string_view tag;   // four characters
  uint32_t version;       // the newest that this build reads, and the one that it writes
  std::string_view name;  // for messages: "model", "score set"

  bool tags(ByteView blob) const { return text_of(blob).starts_with(tag); }
};

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

class ByteWriter {
 public:
  explicit ByteWriter(const BlobFormat& format);

  template <Plain T>
  void value(const T& field) {
    append(&field, sizeof field);
  }

  // Any contiguous container or span of plain values.
  template <typename Container>
  void array(const Container& values) {
    value<uint64_t>(std::size(values));
    append(std::data(values), std::size(values) * sizeof *std::data(values));
  }

  void text(std::string_view field) { array(field); }
  void reserve(size_t bytes) { bytes_.reserve(bytes); }
  Bytes seal() &&;

 private:
  void append(const void* data, size_t size);

  Bytes bytes_;
};

// Every method throws Error rather than read past the end, or allocate more than the blob holds.
class ByteReader {
 public:
  // Checks the tag, the version and the checksum. `blob` must outlive the reader.
  ByteReader(ByteView blob, const BlobFormat& format);

  template <Plain T>
  T value() {
    static_assert(!std::is_same_v<T, bool>, "not every byte is a bool: read a uint8_t");
    T field;
    std::memcpy(&field, take(sizeof field).data(), sizeof field);
    return field;
  }

  template <Plain T>
  std::vector<T> array() {
    return values_in<T>(view(sizeof(T)));
  }

  // An array's bytes in place; they may be unaligned.
  ByteView view(size_t element_size = 1) { return take(count(element_size) * element_size); }
  std::string text() { return std::string(text_of(view())); }

  uint32_t version() const { return version_; }

  // A 64-bit count of records that follow, each of at least `smallest_record` bytes.
  size_t count(size_t smallest_record = 1);

  // Throws "damaged <format name>: <fault>" unless `condition` holds.
  void require(bool condition, std::string_view fault) const;
  void require_end() const { require(rest_.empty(), "bytes are left over"); }

 private:
  ByteView take(size_t size);

  ByteView rest_;
  std::string_view name_;
  uint32_t version_ = 0;
};

}  // namespace face
