#include "sql/operands.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <nlohmann/json.hpp>

namespace face::sql {

store::Operand operand_at(const Arguments& arguments, size_t index, std::string_view name) {
  const Type type = arguments.type(index);
  if (type == Type::integer) return arguments.integer(index, name);
  if (type == Type::blob) return arguments.blob(index, name);
  if (type != Type::text || !arguments.text(index, name).starts_with('[')) {
    arguments.reject(index, name, "an image id, a photo as a blob, or a vector");
  }
  return vector_at(arguments, index);
}

std::vector<float> vector_at(const Arguments& arguments, size_t index) {
  if (arguments.type(index) == Type::blob) return store::vector_in(arguments.blob(index, "vector"));
  if (arguments.type(index) != Type::text) {
    arguments.reject(index, "vector", "a float32 blob or a JSON array");
  }
  return vector_in(parse_json(arguments.text(index, "vector"), "vector"));
}

std::vector<float> vector_in(const Json& array) {
  const auto fits = [](const Json& number) {
    return number.is_number() &&
           std::abs(number.get<double>()) <= std::numeric_limits<float>::max();
  };
  if (!array.is_array() || !std::all_of(array.begin(), array.end(), fits)) {
    throw Error("the vector is {}; expected an array of float32 numbers", quote(array.dump()));
  }
  return array.get<std::vector<float>>();
}

std::vector<int64_t> ids_at(const Arguments& arguments, size_t index, std::string_view name) {
  constexpr std::string_view expected = "a JSON array of image ids, as from json_group_array(id)";
  if (arguments.type(index) != Type::text) arguments.reject(index, name, expected);
  const Json array = parse_json(arguments.text(index, name), name);
  const auto is_id = [](const Json& item) { return item.is_number_integer(); };
  if (!array.is_array() || !std::all_of(array.begin(), array.end(), is_id)) {
    arguments.reject(index, name, expected);
  }
  return array.get<std::vector<int64_t>>();
}

}  // namespace face::sql
