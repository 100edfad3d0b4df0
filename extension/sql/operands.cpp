#include "sql/operands.h"

#include <algorithm>

#include "support/json_numbers.h"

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

std::vector<float> vector_at(const Arguments& arguments, size_t index,
                             const store::VectorForm& form) {
  if (arguments.type(index) == Type::blob)
    return store::vector_in(arguments.blob(index, "vector"), form);
  if (arguments.type(index) != Type::text) {
    arguments.reject(index, "vector", "a float32 blob or a JSON array");
  }
  return store::vector_in_text(arguments.text(index, "vector"));
}

std::vector<int64_t> ids_at(const Arguments& arguments, size_t index, std::string_view name) {
  constexpr std::string_view expected = "a JSON array of image ids, as from json_group_array(id)";
  if (arguments.type(index) != Type::text) arguments.reject(index, name, expected);
  const Json array = parse_json(arguments.text(index, name), name);
  if (!array.is_array() || !std::all_of(array.begin(), array.end(), is_whole_number)) {
    arguments.reject(index, name, expected);
  }
  return array.get<std::vector<int64_t>>();
}

}  // namespace face::sql
