// The datasets' trees: file names, landmark files, ground truths and lists.
#include "loader/datasets/cfp.h"
#include "loader/datasets/feret.h"
#include "loader/datasets/lfw.h"
#include "loader/datasets/pie.h"
#include "loader/datasets/xm2vts.h"
#include "tests/fuzz/folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  const fuzz::Folder folder({data, size});
  fuzz::allowing_refusal([&] { loader::read_feret(folder.root(), {}); });
  fuzz::allowing_refusal([&] { loader::read_xm2vts(folder.root(), {}); });
  fuzz::allowing_refusal([&] { loader::read_pie(folder.root(), {}); });
  fuzz::allowing_refusal([&] { loader::read_lfw(folder.root(), {}); });
  fuzz::allowing_refusal([&] { loader::read_cfp(folder.root(), {}); });
  return 0;
}
