// Vectors as .npy files, text and bare numbers.
#include "store/images/vectors.h"
#include "tests/fuzz/folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  fuzz::allowing_refusal([&] { store::vector_in({data, size}); });
  fuzz::allowing_refusal([&] { store::vector_in({data, size}, {.length = size / 2}); });
  fuzz::allowing_refusal([&] { store::vector_in_text(text_of({data, size})); });
  return 0;
}
