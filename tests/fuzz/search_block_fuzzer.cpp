// Stored search blocks and templates, as a stranger's database file could hold them.
#include "tests/fuzz/blob.h"
#include "tests/fuzz/host.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr const char* forget_cached =
      "UPDATE face_state SET token = randomblob(8), models_stamp = random()";
  constexpr const char* search = "SELECT * FROM face_search('demo', 5, 3, 'demo')";
  const face::Bytes blob = face::fuzz::reseal({data, size});
  face::fuzz::attempt({"UPDATE face_search_blocks SET data = ?1", forget_cached, search}, {blob});
  face::fuzz::attempt({"UPDATE face_templates SET template = ?1", forget_cached, search},
                      {face::ByteView(data, size)});
  return 0;
}
