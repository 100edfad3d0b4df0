// The only code that touches the network.
#pragma once

#include <cstddef>
#include <string>

#include "support/bytes.h"
#include "support/job.h"

namespace face::cli {

// Follows redirects and the usual proxy variables. Throws Error, naming the address and the cause,
// if the download fails, stalls or passes `limit` bytes.
Bytes download(const std::string& url, size_t limit, Job& job);

}  // namespace face::cli
