// Manifests, protocol files, templates and pair lists.
#include "loader/formats/manifest.h"
#include "loader/formats/protocol_file.h"
#include "tests/fuzz/folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  const fuzz::Folder folder({data, size});
  for (const auto& file : folder.files()) {
    fuzz::allowing_refusal([&] { loader::read_manifest(file); });
    fuzz::allowing_refusal([&] { loader::read_protocol_file(file, {}); });
    fuzz::allowing_refusal(
        [&] { loader::read_protocol_file(file, {.template_pairs = folder.files().back()}); });
  }
  return 0;
}
