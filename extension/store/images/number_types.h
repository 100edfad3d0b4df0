// The types of number that a vector's bytes may hold, and how their bits tell them apart.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace face::store {

struct NumberType {
  std::string_view name;
  std::string_view npy_code;  // without the byte order
  size_t size;
  std::vector<double> (*read_all)(ByteView little_endian);
};

std::span<const NumberType> number_types();
const NumberType& number_type(std::string_view name);

// These throw Error for a finite number that is too large.
float to_float32(double number);
std::vector<float> as_float32(const NumberType& type, ByteView little_endian);

// float32, unless the bytes have the marks of another type. Throws Error where they are too few to
// be sure of that, or look like no type.
const NumberType& apparent_type(ByteView bytes);

bool looks_like_bfloat16(ByteView bytes);

}  // namespace face::store
