// A fusion, and its payload in the model blob (methods/envelope.h):
//
//   uint8   depth: 1, or one more than that of the deepest fusion among the members
//   count   members, each: array, its whole model blob
//   views   (view_table.h)
//   count   pairs, each: int32 gallery view, int32 probe view, a combiner (combiner.h)
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "methods/framework/view_table.h"
#include "methods/fusion/combiner.h"
#include "methods/model.h"

namespace face::methods {

inline constexpr std::string_view fusion_name = "fusion";
inline constexpr int deepest_fusion = 3;

using Members = std::vector<std::shared_ptr<const Verifier>>;

bool all_can_read(const Members& members, const vision::Face& face);
bool any_reads_colour(const Members& members);

// Each member's matcher for a pair of the fusion's views; none unless all of them have one.
std::vector<const Matcher*> matchers_for(const Members& members, const ViewTable& views,
                                         ViewPair pair);

// 0 for a model that is no fusion.
int fusion_depth(ByteView model_blob);

void write_fusion(ByteWriter& writer, std::span<const Bytes> members, const ViewTable& views,
                  const std::map<ViewPair, Combiner>& pairs);
std::shared_ptr<const Verifier> read_fusion(ByteReader& reader, const Permissions& permissions);

}  // namespace face::methods
