// What a search scans for up to 1,024 images of a gallery, against one probe view of one model.
//
// Stored as a sealed blob (support/bytes.h) with the tag "FBLK": a count of groups, then for each
// its int32 view, a uint32 count of references, its ids, its subjects' hashes and, for an inner
// product, its RoundedRows. Version 2 had, for that count, a uint8 that says whether all are.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/rounded_rows.h"
#include "model/verifier.h"
#include "support/bytes.h"

namespace face::store {

// As in schema/6_galleries.sql, a block's images have the same id >> block_bits.
inline constexpr int block_bits = 10;

// A face whose subject is not known competes alone.
inline uint64_t candidate_hash(std::string_view subject, int64_t image_id) {
  return hash64(bytes_of(subject), subject.empty() ? image_id : 0);
}

// An image, and where its block has it.
struct BlockRow {
  int64_t image_id;
  int32_t view;
  uint32_t place;  // counting through all the groups
};

struct SearchBlock {
  // Images in one view, which share a matcher.
  struct SameView {
    int32_t view = 0;
    uint32_t references = 0;  // so many are usable ones, and they come first
    std::vector<int64_t> ids;
    std::vector<uint64_t> subject_hashes;
    std::optional<kernels::RoundedRows> rounded;  // if can_screen() the matcher
  };

  // Throws Error for a blob that is damaged, or does not fit the verifier.
  static SearchBlock parse(ByteView blob, const methods::Verifier& verifier, int probe_view);
  Bytes serialise() const;
  size_t size() const;  // in images
  size_t bytes() const;

  std::vector<SameView> groups;
};

inline bool can_screen(const methods::Matcher& matcher) {
  return matcher.is_inner_product() && matcher.length() <= kernels::RoundedRows::max_length;
}

}  // namespace face::store
