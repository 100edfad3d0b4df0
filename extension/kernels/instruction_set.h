// Which vector instructions the kernels use. The binary itself assumes none beyond the baseline.
#pragma once

#include <vector>

namespace face::kernels {

// avx2 is x86-64-v3; avx512 is x86-64-v4 with VNNI. Other processors use `portable`.
enum class InstructionSet { portable, avx2, avx512 };

// Those that this processor has, slowest first. The environment variable SQLITE_FACE_ISA, set to
// one of the names above, hides the faster ones.
const std::vector<InstructionSet>& available_instruction_sets();

inline InstructionSet best_instruction_set() { return available_instruction_sets().back(); }

}  // namespace face::kernels
