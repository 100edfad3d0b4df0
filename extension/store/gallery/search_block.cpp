#include "store/gallery/search_block.h"

namespace face::store {
namespace {

constexpr BlobFormat block_format{"FBLK", 3, "search block"};

}  // namespace

SearchBlock SearchBlock::parse(ByteView blob, const methods::Verifier& verifier, int probe_view) {
  ByteReader reader(blob, block_format);
  reader.require(reader.version() >= 2, "it is out of date");
  SearchBlock block;
  for (size_t left = reader.count(); left > 0; --left) {
    const bool has_flag = reader.version() == 2;
    SameView group{reader.value<int32_t>(),
                   has_flag ? reader.value<uint8_t>() : reader.value<uint32_t>(),
                   reader.array<int64_t>(), reader.array<uint64_t>()};
    if (has_flag && group.references != 0) group.references = group.ids.size();
    reader.require(group.view >= 0 && group.view < std::ssize(verifier.views()), "unknown view");
    const methods::Matcher* matcher = verifier.matcher(group.view, probe_view);
    reader.require(matcher != nullptr, "its views cannot be compared");
    reader.require(group.ids.size() == group.subject_hashes.size(), "an image lacks a subject");
    if (can_screen(*matcher)) group.rounded.emplace(reader, group.ids.size(), matcher->length());
    block.groups.push_back(std::move(group));
  }
  reader.require_end();
  return block;
}

Bytes SearchBlock::serialise() const {
  ByteWriter writer(block_format);
  writer.value<uint64_t>(groups.size());
  for (const SameView& group : groups) {
    writer.value(group.view);
    writer.value(group.references);
    writer.array(group.ids);
    writer.array(group.subject_hashes);
    if (group.rounded) group.rounded->write(writer);
  }
  return std::move(writer).seal();
}

size_t SearchBlock::size() const {
  size_t images = 0;
  for (const SameView& group : groups) images += group.ids.size();
  return images;
}

size_t SearchBlock::bytes() const {
  size_t total = sizeof *this;
  for (const SameView& group : groups) {
    total += sizeof group + 2 * bytes_of(group.ids).size();
    if (group.rounded) total += group.rounded->bytes();
  }
  return total;
}

}  // namespace face::store
