// Other models' templates as a source of features, and the payload of a fusion:
//
//   uint8   depth: 1, or one more than that of the deepest fusion among the members
//   count   members, each: array, its whole model blob
//   views   (view_table.h)
//   pairs   (verifier.h), each with a combiner (combiner.h)
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/combiner.h"
#include "model/verifier.h"

namespace face::methods {

inline constexpr std::string_view fusion_name = "fusion";
inline constexpr int deepest_fusion = 3;

using Members = std::vector<std::shared_ptr<const Verifier>>;

// Adds what one more member needs. No measurement stands in for a fusion's chip.
Needs united(Needs all, const Needs& own);

// Each member's matcher for a pair of the fusion's views; none unless all of them have one.
std::vector<const Matcher*> matchers_for(const Members& members, const ViewTable& views,
                                         ViewPair pair);

// 0 for a model that is no fusion.
int fusion_depth(ByteView model_blob);

void write_fusion(ByteWriter& writer, std::span<const Bytes> members, const ViewTable& views,
                  const std::map<ViewPair, Combiner>& pairs);

Verifier::Parts read_fusion(ByteReader& reader,
                            const std::function<Members::value_type(ByteView)>& load_member);

}  // namespace face::methods
