// The numbers of one embedding are of much the same size. Read as the wrong type, some have bits of
// a mantissa for their exponent, and are not.
#include "store/images/number_types.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/error.h"

namespace face::store {
namespace {

constexpr size_t enough_to_tell = 32;  // numbers

template <typename T>
std::vector<double> read_plain(ByteView bytes) {
  const std::vector<T> values = values_in<T>(bytes);
  return {values.begin(), values.end()};
}

// A sign, five bits of exponent and ten of mantissa.
std::vector<double> read_float16(ByteView bytes) {
  std::vector<double> numbers;
  numbers.reserve(bytes.size() / 2);
  for (const uint16_t bits : values_in<uint16_t>(bytes)) {
    const int exponent = bits >> 10 & 31;
    const int mantissa = bits & 1023;
    const double size = exponent == 31  ? std::numeric_limits<double>::infinity()
                        : exponent == 0 ? mantissa * 0x1p-24
                                        : (1024 + mantissa) * 0x1p-25 * (1 << exponent);
    numbers.push_back(std::copysign(size, static_cast<int16_t>(bits)));
  }
  return numbers;
}

// The upper half of a float32.
std::vector<double> read_bfloat16(ByteView bytes) {
  std::vector<double> numbers;
  for (const uint16_t bits : values_in<uint16_t>(bytes))
    numbers.push_back(std::bit_cast<float>(uint32_t{bits} << 16));
  return numbers;
}

constexpr auto known_types = std::to_array<NumberType>({
    {"float32", "f4", 4, read_plain<float>},
    {"float64", "f8", 8, read_plain<double>},
    {"float16", "f2", 2, read_float16},
    {"bfloat16", "", 2, read_bfloat16},
    {"int8", "i1", 1, read_plain<int8_t>},
    {"uint8", "u1", 1, read_plain<uint8_t>},
    {"int16", "i2", 2, read_plain<int16_t>},
    {"int32", "i4", 4, read_plain<int32_t>},
    {"int64", "i8", 8, read_plain<int64_t>},
});

// The magnitudes of every `step`th number, but for those that are zero or not finite.
class Magnitudes {
 public:
  explicit Magnitudes(const std::vector<double>& numbers, size_t first = 0, size_t step = 1) {
    sizes_.reserve(numbers.size() / step + 1);
    for (size_t i = first; i < numbers.size(); i += step) {
      const double size = std::abs(numbers[i]);
      if (!std::isfinite(size)) {
        all_finite = false;
      } else if (size != 0) {
        sizes_.push_back(size);
        least = std::min(least, size);
        greatest = std::max(greatest, size);
      }
    }
  }

  size_t count() const { return sizes_.size(); }
  size_t count_beyond(double factor) const {
    return std::ranges::count_if(sizes_, [&](double x) { return x > factor || x < 1 / factor; });
  }
  double quantile(double share) {
    const auto at = sizes_.begin() + static_cast<ptrdiff_t>(share * (std::ssize(sizes_) - 1));
    std::ranges::nth_element(sizes_, at);
    return *at;
  }

  bool all_finite = true;
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;

 private:
  std::vector<double> sizes_;
};

// A float64's upper half is a float32 of about 1, and under 8. Its lower half is any bits or, if
// the number is as round as 3 or a float16, zero.
bool has_float64_halves(ByteView bytes, const std::vector<double>& words) {
  if (bytes.size() % 8 != 0) return false;
  const Magnitudes lower(words, 0, 2);
  const Magnitudes upper(words, 1, 2);
  if (!upper.all_finite || upper.count() < 2 || upper.greatest >= 8 || upper.greatest <= 0.5 ||
      upper.count_beyond(8) > upper.count() / 4) {
    return false;
  }
  if (lower.count() > 0) return 4 * lower.count_beyond(0x1p30) > lower.count();
  // A few float32 numbers may have zeros between them by chance.
  return upper.count() >= 16 ? upper.greatest != 1 : words.size() > 4 && upper.least > 1;
}

// Whether these are of much the same size, and alike in the two halves of each four bytes.
bool has_like_halves(const std::vector<double>& halves) {
  Magnitudes lower(halves, 0, 2);
  Magnitudes upper(halves, 1, 2);
  if (!lower.all_finite || !upper.all_finite || 4 * lower.count() <= upper.count() ||
      upper.count() < 4 || lower.greatest > 256 * upper.greatest) {
    return false;
  }
  Magnitudes all(halves);
  const double ratio = lower.quantile(0.5) / upper.quantile(0.5);
  return ratio > 1.0 / 16 && ratio < 16 && all.quantile(0.9) < 256 * all.quantile(0.2);
}

// A float16's exponent counts eight times over in a float32, which spreads the magnitudes.
bool looks_like_float16(ByteView bytes, Magnitudes& words) {
  return words.count() >= 4 && words.greatest > 0x1p11 * words.least &&
         words.quantile(0.9) > 0x1p9 * words.quantile(0.2) && has_like_halves(read_float16(bytes));
}

// Numbers that are all of one size have no spread to show. But the lower halves of float32 numbers
// hardly keep as close to the upper ones as these do.
bool may_be_float16(ByteView bytes) {
  const std::vector<double> halves = read_float16(bytes);
  const Magnitudes lower(halves, 0, 2);
  const Magnitudes upper(halves, 1, 2);
  bool varies = false;
  for (size_t i = 2; i < halves.size(); i += 2) varies = varies || halves[i] != halves[0];
  return varies && lower.count() >= enough_to_tell / 2 && lower.greatest < 2 * upper.greatest &&
         upper.greatest < 2 * lower.greatest && has_like_halves(halves);
}

// True of nearly every real embedding, and quick: no number is wild, and some mantissa would be a
// huge number of any other type.
bool is_plainly_float32(ByteView bytes) {
  bool has_mantissa = false;
  const std::vector<uint32_t> words = values_in<uint32_t>(bytes);
  for (size_t i = 0; i < words.size(); ++i) {
    const float size = std::abs(std::bit_cast<float>(words[i]));
    if (size != 0 && !(size > 0x1p-30 && size < 0x1p30)) return false;
    has_mantissa |= i % 2 == 0 && (words[i] & 0x7000) == 0x7000;
  }
  return has_mantissa && words.size() >= enough_to_tell;
}

Error doubt_about(std::string_view apparent) {
  return Error(
      "the vector's bytes look like {}; pass a .npy file or a JSON array, or state the option "
      "\"dtype\" as you add it",
      apparent);
}

}  // namespace

std::span<const NumberType> number_types() { return known_types; }

const NumberType& number_type(std::string_view name) {
  const auto* type = std::ranges::find(known_types, name, &NumberType::name);
  if (type == known_types.end()) throw Error("no type of number is named {}", quote(name));
  return *type;
}

float to_float32(double number) {
  if (std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max()) {
    throw Error("the vector holds {}; expected float32 numbers", number);
  }
  return static_cast<float>(number);
}

std::vector<float> as_float32(const NumberType& type, ByteView little_endian) {
  if (type.name == "float32") return values_in<float>(little_endian);
  const std::vector<double> numbers = type.read_all(little_endian);
  std::vector<float> vector(numbers.size());
  std::ranges::transform(numbers, vector.begin(), [](double x) { return to_float32(x); });
  return vector;
}

bool looks_like_bfloat16(ByteView bytes) {
  const std::vector<double> halves = read_bfloat16(bytes);
  const auto is_huge = [](double x) { return !(std::abs(x) < 1e4); };
  if (halves.size() < enough_to_tell || std::ranges::any_of(halves, is_huge)) return false;
  Magnitudes all(halves);
  return all.greatest > 1e-3 && all.quantile(0.2) < all.quantile(0.5) && has_like_halves(halves);
}

const NumberType& apparent_type(ByteView bytes) {
  if (is_plainly_float32(bytes)) return number_type("float32");
  const std::vector<double> words = read_plain<float>(bytes);
  Magnitudes sizes(words);
  const auto if_enough = [&](std::string_view name) -> const NumberType& {
    const NumberType& type = number_type(name);
    if (bytes.size() < enough_to_tell * type.size)
      throw doubt_about(fmt::format("{}, not float32", name));
    return type;
  };
  // Round float64 numbers have halves like a bfloat16's, and sparse bfloat16 like other float64.
  const bool has_mantissas = Magnitudes(words, 0, 2).count() > 0;
  if (has_mantissas && looks_like_bfloat16(bytes)) return number_type("bfloat16");
  if (has_float64_halves(bytes, words)) return if_enough("float64");
  if (looks_like_float16(bytes, sizes)) return if_enough("float16");
  if (may_be_float16(bytes)) throw doubt_about("float16 as much as float32");
  const bool is_noise = sizes.greatest > 1e9 && sizes.greatest > 0x1p60 * sizes.least;
  if (sizes.count() >= 4 && (is_noise || sizes.greatest < std::numeric_limits<float>::min())) {
    throw doubt_about("integers, or something else than little-endian floats");
  }
  return number_type("float32");
}

}  // namespace face::store
