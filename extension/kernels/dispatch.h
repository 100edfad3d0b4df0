// Compiles one plain function for each instruction set. Private to kernels/.
#pragma once

#include "kernels/instruction_set.h"

#ifdef __x86_64__
#define FACE_TARGET_AVX2 gnu::target("avx2,fma,bmi2")
#define FACE_TARGET_AVX512 gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni,fma,bmi2")
#else
#define FACE_TARGET_AVX2
#define FACE_TARGET_AVX512
#endif

// GCC keeps arrays of registers in registers only if their loops are unrolled.
#define FACE_UNROLL _Pragma("GCC unroll 16")

namespace face::kernels {

// `Kernel::run<Floats>` must be always_inline, so that it takes on each caller's instruction set.
// `Floats` is how many fit in one of that set's registers.
template <typename Kernel>
class Dispatched {
 public:
  template <typename... Arguments>
  static auto run(InstructionSet set, Arguments... arguments) {
    if (set == InstructionSet::avx512) return avx512(arguments...);
    if (set == InstructionSet::avx2) return avx2(arguments...);
    return Kernel::template run<4>(arguments...);
  }

 private:
  template <typename... Arguments>
  [[FACE_TARGET_AVX2]] static auto avx2(Arguments... arguments) {
    return Kernel::template run<8>(arguments...);
  }

  template <typename... Arguments>
  [[FACE_TARGET_AVX512]] static auto avx512(Arguments... arguments) {
    return Kernel::template run<16>(arguments...);
  }
};

// A register of `Count` numbers that may be loaded from any address.
template <int Count>
struct Lanes {
  using Floats [[gnu::vector_size(Count * sizeof(float)), gnu::aligned(4), gnu::may_alias]] = float;
  using Ints [[gnu::vector_size(Count * sizeof(int)), gnu::aligned(4), gnu::may_alias]] = int;
};

// Adds a register's upper half to its lower half until one number is left.
template <int Width>
[[gnu::always_inline]] inline float fold(const typename Lanes<Width>::Floats& sums) {
  if constexpr (Width == 2) {
    return sums[0] + sums[1];
  } else {
    const auto* halves = reinterpret_cast<const typename Lanes<Width / 2>::Floats*>(&sums);
    return fold<Width / 2>(halves[0] + halves[1]);
  }
}

}  // namespace face::kernels
