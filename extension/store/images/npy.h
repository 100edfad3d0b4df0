// The array in one of NumPy's .npy files: numbers, or text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "store/images/number_types.h"
#include "support/bytes.h"

namespace face::store {

bool is_npy(ByteView file);

// Reads in place: the file must outlive it.
class NpyArray {
 public:
  // Throws Error for a damaged file, for pickled objects, and for more than two sides above 1.
  explicit NpyArray(ByteView file);

  const std::string& shape() const { return shape_; }  // as the file writes it
  bool holds_text() const { return type_ == nullptr; }

  // An array of one dimension is one row.
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t size() const { return rows_ * columns_; }

  // These throw Error if it holds text.
  std::vector<double> numbers(size_t row) const;
  std::vector<float> vector(size_t row) const;

  // Every element, in the file's order: text as UTF-8, and numbers written out.
  std::vector<std::string> texts() const;

 private:
  void read_type(std::string_view code);
  void read_shape();
  ByteView row_bytes(size_t row, Bytes& copy) const;

  std::string shape_;
  const NumberType* type_ = nullptr;
  size_t item_size_ = 0;
  bool is_wide_text_ = false;
  bool is_big_endian_ = false;
  bool by_columns_ = false;
  size_t rows_ = 1;
  size_t columns_ = 1;
  ByteView items_;
};

}  // namespace face::store
