// The bzip2 wrapper in which FERET's photos are distributed.
#include <array>
#include <memory>

#include <bzlib.h>

#include "vision/formats/formats.h"

namespace face::vision {
namespace {

// Appends one stream's content, and returns the bytes that follow the stream.
ByteView unpack_stream(ByteView packed, Bytes& content) {
  bz_stream stream{};
  if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  const std::unique_ptr<bz_stream, decltype(&BZ2_bzDecompressEnd)> cleanup(&stream,
                                                                           BZ2_bzDecompressEnd);
  stream.next_in = const_cast<char*>(text_of(packed).data());
  stream.avail_in = packed.size();
  std::array<char, 1 << 15> piece{};
  for (int status = BZ_OK; status != BZ_STREAM_END;) {
    stream.next_out = piece.data();
    stream.avail_out = piece.size();
    status = BZ2_bzDecompress(&stream);
    if (status < BZ_OK) throw unreadable("bzip2", "it is damaged");
    if (status == BZ_OK && stream.avail_out > 0) throw cut_short("bzip2");
    const ByteView unpacked = bytes_of({piece.data(), stream.next_out});
    if (content.size() + unpacked.size() > max_unpacked_bytes) {
      throw Error("the bzip2 file unpacks to more than {} MB", max_unpacked_bytes / 1'000'000);
    }
    content.append_range(unpacked);
  }
  return packed.last(stream.avail_in);
}

}  // namespace

Bytes unpack_bzip2(ByteView file) {
  Bytes content;
  // Parallel compressors write several streams in a row.
  while (text_of(file).starts_with("BZh")) file = unpack_stream(file, content);
  return content;
}

}  // namespace face::vision
