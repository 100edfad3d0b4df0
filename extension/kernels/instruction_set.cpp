#include "kernels/instruction_set.h"

#include <cstdlib>
#include <string_view>

namespace face::kernels {
namespace {

std::vector<InstructionSet> detect() {
  std::vector<InstructionSet> sets{InstructionSet::portable};
#ifdef __x86_64__
  const char* variable = std::getenv("SQLITE_FACE_ISA");
  const std::string_view ceiling = variable != nullptr ? variable : "";
  __builtin_cpu_init();
  if (ceiling == "portable" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return sets;
  }
  sets.push_back(InstructionSet::avx2);
  if (ceiling != "avx2" && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vnni")) {
    sets.push_back(InstructionSet::avx512);
  }
#endif
  return sets;
}

}  // namespace

const std::vector<InstructionSet>& available_instruction_sets() {
  static const std::vector<InstructionSet> sets = detect();
  return sets;
}

}  // namespace face::kernels
