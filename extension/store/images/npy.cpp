// The signature, two bytes of version, the header's length, the header, and the elements.
#include "store/images/npy.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/format.h>

#include "support/error.h"
#include "support/unicode.h"

namespace face::store {
namespace {

constexpr size_t most_npy_elements = size_t{1} << 40;

// What lies between `open` and `close`, after `key`, in the Python dictionary that heads the file.
std::string_view npy_field(std::string_view header, std::string_view key, char open, char close) {
  const size_t colon = header.find(':', header.find(key));
  const size_t first = header.find(open, colon);
  const size_t last = first == header.npos ? first : header.find(close, first + 1);
  if (last == header.npos) throw Error("the .npy file's header has no {}", key);
  return header.substr(first + 1, last - first - 1);
}

bool is_fortran_order(std::string_view header) {
  const size_t value = header.find_first_not_of(": ", header.find(':', header.find("fortran")));
  return value != header.npos && header[value] == 'T';
}

}  // namespace

bool is_npy(ByteView file) { return text_of(file).starts_with("\x93NUMPY"); }

NpyArray::NpyArray(ByteView file) {
  if (!is_npy(file)) throw Error("it is not a .npy file");
  const size_t start = file.size() > 6 && file[6] == 1 ? 10 : 12;
  uint32_t header_size = 0;
  if (file.size() >= start) std::memcpy(&header_size, &file[8], start - 8);
  if (file.size() < start + header_size) throw Error("the .npy file is cut short");
  const std::string_view header = text_of(file.subspan(start, header_size));

  read_type(npy_field(header, "descr", '\'', '\''));
  shape_ = npy_field(header, "shape", '(', ')');
  read_shape();
  by_columns_ = rows_ > 1 && is_fortran_order(header);
  items_ = file.subspan(start + header_size);
  if (items_.size() != size() * item_size_) {
    throw Error("the .npy file is cut short, or holds more than its {} numbers", size());
  }
}

void NpyArray::read_type(std::string_view code) {
  const std::string_view kind = code.substr(code.empty() ? 0 : 1);
  is_big_endian_ = code.starts_with('>');
  is_wide_text_ = kind.starts_with('U');
  if (is_wide_text_ || kind.starts_with('S')) {
    uint16_t letters = 0;
    std::from_chars(kind.data() + 1, kind.data() + kind.size(), letters);
    item_size_ = size_t{letters} * (is_wide_text_ ? 4 : 1);
    if (letters > 0) return;
  }
  const auto type = std::ranges::find(number_types(), kind, &NumberType::npy_code);
  if (kind.empty() || type == number_types().end()) {
    throw Error("the .npy file holds the type {}; expected numbers{}", quote(code),
                kind == "O" ? ". Pickled objects are never read: save a plain array" : "");
  }
  type_ = &*type;
  item_size_ = type->size;
}

void NpyArray::read_shape() {
  std::vector<size_t> sides;
  const char* const end = shape_.data() + shape_.size();
  for (const char* at = shape_.data(); at != end;) {
    if (*at == ',' || *at == ' ' || *at == 'L') {  // Python 2 wrote 256L
      ++at;
      continue;
    }
    const auto [after, error] = std::from_chars(at, end, sides.emplace_back());
    if (error != std::errc() || sides.back() > most_npy_elements)
      throw Error("the .npy file has the shape {}; expected whole numbers", quote(shape_));
    at = after;
  }
  if (sides.size() > 2) std::erase(sides, 1);
  if (!sides.empty()) columns_ = sides.back();
  if (sides.size() > 1) rows_ = sides.front();
  if (sides.size() > 2 || columns_ == 0 || rows_ == 0 || rows_ > most_npy_elements / columns_) {
    throw Error("the .npy file has the shape {}; expected one vector, or a row for each",
                quote(shape_));
  }
}

// Little-endian, and side by side.
ByteView NpyArray::row_bytes(size_t row, Bytes& copy) const {
  if (holds_text()) {
    const std::string_view kind = !is_wide_text_ ? "|S" : is_big_endian_ ? ">U" : "<U";
    throw Error("the .npy file holds the type '{}{}'; expected numbers", kind,
                item_size_ / (is_wide_text_ ? 4 : 1));
  }
  if (!by_columns_ && !is_big_endian_)
    return items_.subspan(row * columns_ * item_size_, columns_ * item_size_);
  for (size_t column = 0; column < columns_; ++column) {
    const size_t index = by_columns_ ? column * rows_ + row : row * columns_ + column;
    const ByteView item = items_.subspan(index * item_size_, item_size_);
    if (is_big_endian_) {
      copy.append_range(item | std::views::reverse);
    } else {
      copy.append_range(item);
    }
  }
  return copy;
}

std::vector<double> NpyArray::numbers(size_t row) const {
  Bytes copy;
  const ByteView bytes = row_bytes(row, copy);
  return type_->read_all(bytes);
}

std::vector<float> NpyArray::vector(size_t row) const {
  Bytes copy;
  const ByteView bytes = row_bytes(row, copy);
  return as_float32(*type_, bytes);
}

std::vector<std::string> NpyArray::texts() const {
  std::vector<std::string> texts;
  for (size_t row = 0; !holds_text() && row < rows_; ++row) {
    for (const double number : numbers(row)) texts.push_back(fmt::format("{}", number));
  }
  for (size_t i = 0; holds_text() && i < size(); ++i) {
    const ByteView item = items_.subspan(i * item_size_, item_size_);
    std::string text(is_wide_text_ ? "" : text_of(item));
    for (const uint32_t code : values_in<uint32_t>(is_wide_text_ ? item : ByteView()))
      text += utf8_of(is_big_endian_ ? __builtin_bswap32(code) : code);
    texts.push_back(valid_utf8(text.substr(0, text.find('\0'))));
  }
  return texts;
}

}  // namespace face::store
