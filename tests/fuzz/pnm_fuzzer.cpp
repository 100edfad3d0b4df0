// PGM and PPM files: the one photo format that no library reads for us.
#include "tests/fuzz/folder.h"
#include "vision/decode.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  if (size == 0 || data[0] != 'P') return 0;
  fuzz::allowing_refusal([&] { vision::decode({data, size}, vision::Channels::grey); });
  return 0;
}
