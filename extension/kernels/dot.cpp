#include "kernels/dot.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/dispatch.h"

namespace face::kernels {
namespace {

constexpr size_t running_sums = 32;

// A vector's last 32 numbers are taken again, with those already counted multiplied by zero.
constexpr auto ramp = [] {
  std::array<float, 2 * running_sums> values{};
  for (size_t i = running_sums; i < values.size(); ++i) values[i] = 1;
  return values;
}();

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

// Dot's additions in Dot's order, for a block of as many products as a register holds.
template <int Width>
class DotBlock {
 public:
  static constexpr size_t height = 4;
  static constexpr size_t width = Width / height;
  using Floats = typename Lanes<Width>::Floats;

  // Column by column. `length` is at least running_sums.
  [[gnu::always_inline]] static void run(const float* const* rows, const float* const* columns,
                                         size_t length, Floats* products) {
    constexpr size_t registers = running_sums / Width;
    Floats sums[registers][Width];
    for (size_t r = 0; r < registers; ++r) add_up(rows, columns, length, r * Width, sums[r]);
    for (size_t half = registers / 2; half > 0; half /= 2) {
      for (size_t r = 0; r < half; ++r) {
        FACE_UNROLL
        for (size_t i = 0; i < Width; ++i) sums[r][i] += sums[r + half][i];
      }
    }
    fold_all<Width>(sums[0], std::make_index_sequence<Width>());
    *products = sums[0][0];
  }

 private:
  // Not a reference, through which clang would assume that the numbers are aligned.
  [[gnu::always_inline]] static const Floats* at(const float* numbers) {
    return reinterpret_cast<const Floats*>(numbers);
  }

  // One register's share of the running sums, from `first`.
  [[gnu::always_inline]] static void add_up(const float* const* rows, const float* const* columns,
                                            size_t length, size_t first, Floats* totals) {
    Floats sums[Width] = {};
    size_t done = 0;
    for (; done + running_sums <= length; done += running_sums) {
      FACE_UNROLL
      for (size_t i = 0; i < Width; ++i) {
        sums[i] += *at(rows[i % height] + done + first) * *at(columns[i / height] + done + first);
      }
    }
    if (done < length) {
      const size_t last = length - running_sums + first;
      FACE_UNROLL
      for (size_t i = 0; i < Width; ++i) {
        sums[i] += *at(rows[i % height] + last) * *at(ramp.data() + length - done + first) *
                   *at(columns[i / height] + last);
      }
    }
    FACE_UNROLL
    for (size_t i = 0; i < Width; ++i) totals[i] = sums[i];
  }

  // `Count` registers hold groups of `Count` sums. Each group's upper half joins its lower half.
  template <size_t Count, size_t... Lane>
  [[gnu::always_inline]] static void fold_all(Floats* sums, std::index_sequence<Lane...> lanes) {
    constexpr size_t half = Count / 2;
    FACE_UNROLL
    for (size_t i = 0; i < half; ++i) {
      const Floats a = sums[2 * i];
      const Floats b = sums[2 * i + 1];
      sums[i] = __builtin_shufflevector(a, b, (Lane / half * Count + Lane % half)...) +
                __builtin_shufflevector(a, b, (Lane / half * Count + Lane % half + half)...);
    }
    if constexpr (half > 1) fold_all<half>(sums, lanes);
  }
};

struct DotTable {
  template <int Width>
  [[gnu::always_inline]] static void run(Vectors rows, Vectors columns, size_t length,
                                         float* products) {
    using Block = DotBlock<Width>;
    const size_t in_blocks =
        length < running_sums ? 0 : columns.count / Block::width * Block::width;
    for (size_t top = 0; top < rows.count; top += Block::height) {
      const size_t height = std::min(Block::height, rows.count - top);
      const float* some_rows[Block::height];
      for (size_t r = 0; r < Block::height; ++r) {
        some_rows[r] = rows.numbers + (top + std::min(r, height - 1)) * length;
      }
      for (size_t left = 0; left < in_blocks; left += Block::width) {
        const float* some_columns[Block::width];
        for (size_t c = 0; c < Block::width; ++c)
          some_columns[c] = columns.numbers + (left + c) * length;
        typename Block::Floats block;
        Block::run(some_rows, some_columns, length, &block);
        FACE_UNROLL
        for (size_t i = 0; i < Width; ++i) {
          const size_t r = i % Block::height;
          if (r < height) products[(left + i / Block::height) * rows.count + top + r] = block[i];
        }
      }
      for (size_t c = in_blocks; c < columns.count; ++c) {
        for (size_t r = 0; r < height; ++r) {
          products[c * rows.count + top + r] =
              Dot::run<Width>(some_rows[r], columns.numbers + c * length, length);
        }
      }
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

void dot_table(Vectors rows, Vectors columns, size_t length, float* products, InstructionSet set) {
  Dispatched<DotTable>::run(set, rows, columns, length, products);
}

}  // namespace face::kernels
