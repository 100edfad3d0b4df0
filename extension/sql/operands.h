// Arguments that several functions share: faces, vectors, lists of ids, and the model.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sql/call.h"
#include "store/scoring/comparer.h"

namespace face::sql {

// An image id, a blob, or a vector written as a JSON array.
store::Operand operand_at(const Arguments& arguments, size_t index, std::string_view name);

// A blob or text, as store/images/vectors.h reads them.
std::vector<float> vector_at(const Arguments& arguments, size_t index,
                             const store::VectorForm& form = {});

// A JSON array of integers.
std::vector<int64_t> ids_at(const Arguments& arguments, size_t index, std::string_view name);

// Nothing if it was left out.
inline std::optional<std::string_view> model_name_at(const Arguments& arguments, size_t index) {
  if (!arguments.has(index)) return std::nullopt;
  return arguments.text(index, "model");
}

}  // namespace face::sql
