// Rounding, storing and loading. The scan is in screen.cpp.
#include "kernels/rounded_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace face::kernels {

RoundedRows::RoundedRows(size_t rows, size_t length)
    : rows_(rows),
      length_(length),
      coded_(length - std::min(length, offset_columns)),
      quads_((coded_ + quad - 1) / quad),
      tiles_((rows + tile_rows - 1) / tile_rows) {}

RoundedRows::RoundedRows(std::span<const float* const> rows, size_t length)
    : RoundedRows(rows.size(), length) {
  constexpr float largest_code = 127;
  constexpr float smallest_step = 1e-30F;
  std::vector<float> lowest(length, std::numeric_limits<float>::max());
  std::vector<float> highest(length, std::numeric_limits<float>::lowest());
  std::vector<double> total(length);
  for (const float* row : rows) {
    for (size_t j = 0; j < length; ++j) {
      lowest[j] = std::min(lowest[j], row[j]);
      highest[j] = std::max(highest[j], row[j]);
      total[j] += row[j];
    }
  }
  for (size_t j = 0; j < length; ++j) {
    mean_.push_back(static_cast<float>(total[j] / static_cast<double>(rows_)));
    const float reach = std::max(highest[j] - mean_[j], mean_[j] - lowest[j]);
    step_.push_back(std::max(smallest_step, reach / largest_code));
  }

  codes_.resize(tiles_ * quads_);
  floats_.resize(tiles_);
  for (size_t i = 0; i < rows_; ++i) {
    Slab* slabs = codes_.data() + i / tile_rows * quads_;
    TileFloats& floats = floats_[i / tile_rows];
    const size_t r = i % tile_rows;
    double code_squares = 0;
    double error_squares = 0;
    for (size_t j = 0; j < coded_; ++j) {
      const double exact = (double{rows[i][j]} - mean_[j]) / step_[j];
      // A damaged template leaves a NaN in the error, which makes its row survive every screen.
      const int shifted =
          std::abs(exact) < largest_code + 0.5 ? static_cast<int>(exact + 128.5) : 128;
      const double code = shifted - 128;
      slabs[j / quad].codes[r][j % quad] = static_cast<uint8_t>(shifted);
      code_squares += code * code;
      error_squares += (exact - code) * (exact - code);
    }
    floats.code_norm[r] = static_cast<float>(std::sqrt(code_squares));
    floats.error_norm[r] = static_cast<float>(std::sqrt(error_squares));
    for (size_t j = coded_; j < length; ++j) floats.offsets[j - coded_][r] = rows[i][j] - mean_[j];
  }
}

RoundedRows::RoundedRows(ByteReader& reader, size_t rows, size_t length)
    : RoundedRows(rows, length) {
  mean_ = reader.array<float>();
  step_ = reader.array<float>();
  codes_ = reader.array<Slab>();
  floats_ = reader.array<TileFloats>();
  reader.require(length <= max_length && mean_.size() == length && step_.size() == length &&
                     codes_.size() == tiles_ * quads_ && floats_.size() == tiles_,
                 "its templates have the wrong shape");
}

void RoundedRows::write(ByteWriter& writer) const {
  writer.array(mean_);
  writer.array(step_);
  writer.array(codes_);
  writer.array(floats_);
}

size_t RoundedRows::bytes() const {
  return 2 * bytes_of(mean_).size() + bytes_of(codes_).size() + bytes_of(floats_).size();
}

}  // namespace face::kernels
