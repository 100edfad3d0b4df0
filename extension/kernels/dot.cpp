#include "kernels/dot.h"

#include <array>

#include "kernels/dispatch.h"

namespace face::kernels {
namespace {

constexpr size_t running_sums = 32;

struct Dot {
  template <int Width>
  [[gnu::always_inline]] static float run(const float* a, const float* b, size_t length) {
    using Floats = typename Lanes<Width>::Floats;
    constexpr size_t registers = running_sums / Width;
    Floats sums[registers] = {};
    size_t done = 0;
    for (; done + running_sums <= length; done += running_sums) {
      for (size_t r = 0; r < registers; ++r) {
        sums[r] += reinterpret_cast<const Floats*>(a + done)[r] *
                   reinterpret_cast<const Floats*>(b + done)[r];
      }
    }
    float rest = 0;
    if (done == 0) {
      for (size_t i = 0; i < length; ++i) rest += a[i] * b[i];
    } else if (done < length) {
      // The last 32 elements again, with those already counted multiplied by zero.
      static constexpr auto ramp = [] {
        std::array<float, 2 * running_sums> values{};
        for (size_t i = running_sums; i < values.size(); ++i) values[i] = 1;
        return values;
      }();
      const size_t last = length - running_sums;
      for (size_t r = 0; r < registers; ++r) {
        sums[r] += reinterpret_cast<const Floats*>(a + last)[r] *
                   reinterpret_cast<const Floats*>(ramp.data() + length - done)[r] *
                   reinterpret_cast<const Floats*>(b + last)[r];
      }
    }
    for (size_t half = registers / 2; half > 0; half /= 2) {
      for (size_t r = 0; r < half; ++r) sums[r] += sums[r + half];
    }
    return fold<Width>(sums[0]) + rest;
  }
};

struct DotRows {
  template <int Width>
  [[gnu::always_inline]] static void run(const float* matrix, size_t rows, const float* vector,
                                         size_t length, float* products) {
    for (size_t row = 0; row < rows; ++row) {
      products[row] = Dot::run<Width>(matrix + row * length, vector, length);
    }
  }
};

}  // namespace

float dot(const float* a, const float* b, size_t length, InstructionSet set) {
  return Dispatched<Dot>::run(set, a, b, length);
}

float dot(const float* a, const float* b, size_t length) {
  static const InstructionSet best = best_instruction_set();
  return dot(a, b, length, best);
}

void dot_rows(const float* matrix, size_t rows, const float* vector, size_t length,
              float* products) {
  Dispatched<DotRows>::run(best_instruction_set(), matrix, rows, vector, length, products);
}

}  // namespace face::kernels
