#include "kernels/matrix/routines.h"

namespace face::kernels {

const MatrixRoutines& matrix_routines([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return avx512_matrix_routines;
  if (set == InstructionSet::avx2) return avx2_matrix_routines;
#endif
  return portable_matrix_routines;
}

}  // namespace face::kernels
