// The one reader of vectors, in the forms in which other programs hand them over.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace face::store {

inline constexpr size_t max_vector_length = 16'384;

// What the user says of a vector.
struct VectorForm {
  std::optional<std::string> dtype;  // one of vector_dtypes()
  std::optional<size_t> length;
};

// As NumPy and PyTorch name them.
std::vector<std::string_view> vector_dtypes();

// A .npy file of one vector, text, or bare little-endian numbers. Those are float32, unless `form`
// says otherwise or their bits show it. Throws Error where the bits leave a doubt.
std::vector<float> vector_in(ByteView blob, const VectorForm& form = {});

// Numbers between commas, semicolons or blanks, with or without brackets.
std::vector<float> vector_in_text(std::string_view text);

// Throws Error for a vector that is empty, too long, all zeros or not finite.
void check_vector(std::span<const float> vector);

}  // namespace face::store
