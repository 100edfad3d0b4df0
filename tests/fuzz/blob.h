// Sealed blobs (support/bytes.h) as fuzzers' input. A fuzzer that calls reseal() also links a
// mutator that suits them.
#pragma once

#include "support/bytes.h"

namespace face::fuzz {

// With a valid checksum in place of the last eight bytes, as a stranger could forge it.
Bytes reseal(ByteView blob);

}  // namespace face::fuzz
