// PGM, PPM, BMP and GIF files: the photo formats of which we read a part ourselves.
#include "tests/fuzz/folder.h"
#include "vision/decode.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  if (size == 0 || (data[0] != 'P' && data[0] != 'B' && data[0] != 'G')) return 0;
  vision::starts_like_photo({data, size});
  fuzz::allowing_refusal([&] { vision::decode({data, size}, vision::Channels::grey); });
  return 0;
}
