// Files of many vectors, and lists of their names: .npy, .npz and tables.
#include "loader/vectors/vector_list.h"
#include "tests/fuzz/folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  const fuzz::Folder folder({data, size});
  for (const auto& file : folder.files()) {
    for (const std::string& names : {std::string(), folder.files().back().string()}) {
      fuzz::allowing_refusal([&] {
        const loader::VectorList list = loader::read_vector_list({file, names});
        for (size_t row = 0; row < list.size; ++row) list.vector(row);
      });
    }
  }
  return 0;
}
