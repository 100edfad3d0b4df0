// JSON from users: options (with OBJ meshes in them), vectors and lists of ids. The input's first
// line names a method.
#include "tests/fuzz/host.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = face::text_of({data, size});
  const size_t line_end = input.find('\n');
  if (line_end == std::string_view::npos) return 0;
  face::fuzz::attempt(
      {"SELECT face_train(?2, 1, ?1)",  // one image: the options are checked, and nothing trains
       "SELECT face_add('new', (SELECT photo FROM fuzz_photo), ?1) WHERE ?2 = 'add'",
       "SELECT face_add_vector('new', '[1, 2]', ?1)", "SELECT face_add_vector('new', ?1)",
       "SELECT * FROM face_match(?1, '[1]', 'demo')", "SELECT face_forget('synthetic/001', ?1)",
       "SELECT eer_interval(score_set(1, 1, 'a', 'a'), ?1)"},
      {input.substr(line_end + 1), input.substr(0, line_end)});
  return 0;
}
