// Pictures inside a page.
#pragma once

#include <string>

#include <nettle/base64.h>

#include "support/bytes.h"

namespace face::cli {

inline std::string base64(ByteView bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), bytes.data());
  return text;
}

}  // namespace face::cli
