#include "store/images/vectors.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "store/images/npy.h"
#include "store/images/number_types.h"
#include "support/error.h"

namespace face::store {
namespace {

constexpr std::string_view white_space = " \t\r\n";
constexpr size_t max_vector_bytes = 64 * max_vector_length;  // room for any text

std::vector<float> read_as(const NumberType& type, ByteView bytes) {
  if (bytes.size() % type.size != 0) {
    throw Error("the vector is a blob of {} bytes; expected 1 to {} {} numbers", bytes.size(),
                max_vector_length, type.name);
  }
  return as_float32(type, bytes);
}

// A row or a column.
std::vector<float> only_vector_of(const NpyArray& array) {
  if (array.rows() > 1 && array.columns() > 1) {
    throw Error("the .npy file has the shape {}; expected one vector", quote(array.shape()));
  }
  std::vector<float> vector;
  for (size_t row = 0; row < array.rows(); ++row) vector.append_range(array.vector(row));
  return vector;
}

// As readfile() gives a text file. The bytes of a few floats may be printable, but hardly digits.
std::optional<std::string_view> as_text(ByteView blob) {
  std::string_view text = text_of(blob);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const bool is_numeric =
      !text.empty() && text.find_first_not_of("0123456789+-.eE,;[] \t\r\n") == text.npos;
  const bool is_prose = text.size() >= 16 &&
                        std::ranges::all_of(text, [](char c) { return c >= '\t' && c <= '~'; }) &&
                        (text.front() == '[' || text.front() == '{' || text.contains("0."));
  return is_numeric || is_prose ? std::optional(text) : std::nullopt;
}

const NumberType& type_of(ByteView blob, const VectorForm& form) {
  if (form.dtype) return number_type(*form.dtype);
  for (const std::string_view name : {"float32", "float64", "float16"}) {
    const NumberType& type = number_type(name);
    if (!form.length || blob.size() != *form.length * type.size) continue;
    // Two types have two bytes.
    return type.size == 2 && looks_like_bfloat16(blob) ? number_type("bfloat16") : type;
  }
  if (blob.size() > max_vector_length * sizeof(float)) {
    throw Error(
        "the vector is a blob of {} bytes; expected 1 to {} float32 numbers, or the option "
        "\"dtype\"",
        blob.size(), max_vector_length);
  }
  return apparent_type(blob);
}

std::string_view without_space(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

}  // namespace

std::vector<std::string_view> vector_dtypes() {
  std::vector<std::string_view> names;
  for (const NumberType& type : number_types()) names.push_back(type.name);
  return names;
}

std::vector<float> vector_in(ByteView blob, const VectorForm& form) {
  if (blob.size() > max_vector_bytes) {
    throw Error("the vector is a blob of {} bytes; expected 1 to {} numbers", blob.size(),
                max_vector_length);
  }
  if (is_npy(blob)) return only_vector_of(NpyArray(blob));
  if (const auto text = form.dtype ? std::nullopt : as_text(blob)) return vector_in_text(*text);
  return read_as(type_of(blob, form), blob);
}

// One separator throughout, so that neither decimal commas nor a matrix's rows pass for more
// numbers.
std::vector<float> vector_in_text(std::string_view text) {
  const auto fault = [&](std::string_view rest) {
    return Error("the vector {} cannot be read at {}; expected one list of float32 numbers",
                 quote(text), quote(rest));
  };
  std::string_view rest = without_space(text);
  const bool in_brackets = rest.starts_with('[');
  while (rest.starts_with('[') && rest.ends_with(']'))
    rest = without_space(rest.substr(1, rest.size() - 2));

  std::vector<float> vector;
  for (char usual = 0; !rest.empty() && vector.size() <= max_vector_length;) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc()) throw fault(rest);
    vector.push_back(to_float32(number));

    const std::string_view after = rest.substr(end - rest.data());
    const std::string_view gap = after.substr(0, after.find_first_not_of(white_space));
    rest = after.substr(gap.size());
    if (rest.empty()) break;
    char separator = !in_brackets && gap.find_first_of("\r\n") != gap.npos ? '\n' : ' ';
    if (rest.front() == ',' || rest.front() == ';') {
      separator = rest.front();
      rest = without_space(rest.substr(1));
    } else if (gap.empty()) {
      throw fault(rest);
    }
    if (usual != 0 && separator != usual) throw fault(after);
    usual = separator;
  }
  return vector;
}

void check_vector(std::span<const float> vector) {
  if (vector.empty() || vector.size() > max_vector_length) {
    throw Error("the vector has {} numbers; expected 1 to {}", vector.empty() ? "0" : "too many",
                max_vector_length);
  }
  const auto fault = std::ranges::find_if(vector, [](float x) { return !std::isfinite(x); });
  if (fault != vector.end()) {
    throw Error("number {} of the vector is {}; expected a finite float32",
                fault - vector.begin() + 1, *fault);
  }
  if (std::ranges::all_of(vector, [](float x) { return x == 0; })) {
    throw Error("the vector is all zeros, and so has no direction");
  }
}

}  // namespace face::store
