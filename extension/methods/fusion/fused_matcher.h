// A fusion's templates, which are its members' side by side.
#pragma once

#include <memory>
#include <vector>

#include "methods/fusion/combiner.h"
#include "methods/verifier.h"

namespace face::methods {

// A single inner product if the combiner is linear and each member that it weighs is one. The
// members' matchers must outlive the result.
std::unique_ptr<const Matcher> fuse_matchers(const std::vector<const Matcher*>& members,
                                             const Combiner& combiner);

}  // namespace face::methods
