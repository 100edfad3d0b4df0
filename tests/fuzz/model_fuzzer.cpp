// Model blobs: one that loads must then encode, score, draw and search without harm.
#include "tests/fuzz/blob.h"
#include "tests/fuzz/host.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  face::fuzz::attempt({"INSERT INTO face_models (name, model) VALUES ('fuzz', ?1)",
                       "SELECT * FROM face_match('[1, 2]', '[5]', 'fuzz')",
                       "SELECT face_verify(min(id), min(id) + 2, 'fuzz') FROM fuzz_vectors",
                       "SELECT face_crop(5, 'fuzz')", "SELECT face_synthesise(5, 'front', 'fuzz')",
                       "SELECT * FROM face_search('pair', 5, 1, 'fuzz')"},
                      {face::fuzz::reseal({data, size})});
  return 0;
}
