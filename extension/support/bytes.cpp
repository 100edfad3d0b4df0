#include "support/bytes.h"

#include <xxhash.h>

#include "support/error.h"

namespace face {

std::string fingerprint(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

uint64_t hash64(ByteView bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

ByteWriter::ByteWriter(const BlobFormat& format) : bytes_(format.tag.begin(), format.tag.end()) {
  value(format.version);
}

void ByteWriter::append(const void* data, size_t size) {
  const auto* first = static_cast<const uint8_t*>(data);
  bytes_.insert(bytes_.end(), first, first + size);
}

Bytes ByteWriter::seal() && {
  value<uint64_t>(hash64(bytes_));
  return std::move(bytes_);
}

ByteReader::ByteReader(ByteView blob, const BlobFormat& format) : rest_(blob), name_(format.name) {
  if (!format.tags(blob)) {
    throw Error("expected a {}, got some other blob of {} bytes", name_, blob.size());
  }
  take(format.tag.size());
  version_ = value<uint32_t>();
  if (version_ > format.version) {
    throw Error("this {} is damaged or has the newer format {}; this sqlite-face reads format {}",
                name_, version_, format.version);
  }
  uint64_t checksum = 0;
  require(rest_.size() >= sizeof checksum, "it is cut short");
  std::memcpy(&checksum, blob.last(sizeof checksum).data(), sizeof checksum);
  require(checksum == hash64(blob.first(blob.size() - sizeof checksum)),
          "its checksum does not match");
  rest_ = rest_.first(rest_.size() - sizeof checksum);
}

size_t ByteReader::count(size_t smallest_record) {
  const auto records = value<uint64_t>();
  require(records <= rest_.size() / smallest_record, "a length exceeds the blob");
  return records;
}

void ByteReader::require(bool condition, std::string_view fault) const {
  if (!condition) throw Error("damaged {}: {}", name_, fault);
}

ByteView ByteReader::take(size_t size) {
  require(size <= rest_.size(), "it is cut short");
  const ByteView taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

}  // namespace face
