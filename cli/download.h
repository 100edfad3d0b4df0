// The only code that touches the network.
#pragma once

#include <cstddef>
#include <string>

#include "support/bytes.h"
#include "support/error.h"
#include "support/job.h"

namespace face::cli {

class NotFound : public Error {
 public:
  using Error::Error;
};

// Follows redirects and the usual proxy variables, and tries again after a fault that may pass. A
// `token` is shown to the first host only. Throws Error, naming the address and the cause, if the
// download fails, stalls or passes `limit` bytes.
Bytes download(const std::string& url, const std::string& token, size_t limit, Job& job);

}  // namespace face::cli
