// Whole numbers in JSON, which spreadsheets, pandas and SQL arithmetic write as 3.0.
#pragma once

#include <cmath>

#include <nlohmann/json.hpp>

namespace face {

// If so, get<int64_t>() is exact.
inline bool is_whole_number(const nlohmann::json& value) {
  if (!value.is_number_float()) return value.is_number_integer();
  const auto number = value.get<double>();
  return number == std::floor(number) && std::abs(number) <= 0x1p53;
}

}  // namespace face
