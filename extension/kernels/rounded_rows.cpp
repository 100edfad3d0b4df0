// Rounding, storing and loading. The scan is in screen.cpp.
#include "kernels/rounded_rows.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace face::kernels {
namespace {

constexpr float largest_code = 127;
constexpr float least_reach = 1e-28F;  // so that no step underflows

// The columns that each vary clearly more than the average of those that are left.
std::vector<uint32_t> dominant_columns(std::vector<double> variances, size_t most) {
  constexpr double clearly = 1.5;
  std::vector<uint32_t> columns;
  while (columns.size() < most) {
    const auto largest = std::ranges::max_element(variances);
    const double rest = std::ranges::fold_left(variances, 0.0, std::plus());
    if (!(*largest * static_cast<double>(variances.size() - columns.size()) > clearly * rest))
      break;
    columns.push_back(largest - variances.begin());
    *largest = 0;
  }
  return columns;
}

}  // namespace

RoundedRows::RoundedRows(size_t rows, size_t length)
    : rows_(rows),
      length_(length),
      quads_((length + quad - 1) / quad),
      tiles_((rows + tile_rows - 1) / tile_rows) {}

void RoundedRows::measure_columns(std::span<const float* const> rows) {
  std::vector<double> totals(length_);
  for (const float* row : rows) {
    for (size_t j = 0; j < length_; ++j) totals[j] += row[j];
  }
  for (const double total : totals) mean_.push_back(static_cast<float>(total / double(rows_)));

  std::vector<double> squares(length_);
  reach_.resize(length_);
  for (const float* row : rows) {
    for (size_t j = 0; j < length_; ++j) {
      const float away = std::abs(row[j] - mean_[j]);
      reach_[j] = std::max(reach_[j], away);
      squares[j] += double{away} * away;
    }
  }
  // Each costs a scan as much as four rounded ones.
  const size_t most = std::min({most_exact_columns, 4 + length_ / 32, length_});
  exact_ = dominant_columns(std::move(squares), most);
}

void RoundedRows::derive_columns() {
  for (size_t j = 0; j < length_; ++j) {
    step_.push_back(reach_[j] == 0 ? 0 : std::max(reach_[j], least_reach) / largest_code);
    largest_.push_back(std::abs(mean_[j]) + reach_[j]);
  }
  for (const uint32_t column : exact_) step_[column] = 0;
}

RoundedRows::RoundedRows(std::span<const float* const> rows, size_t length)
    : RoundedRows(rows.size(), length) {
  measure_columns(rows);
  derive_columns();
  codes_.resize(tiles_ * quads_);
  strips_.resize(tiles_ * strips_per_tile());
  for (size_t i = 0; i < rows_; ++i) {
    Slab* slabs = &codes_[i / tile_rows * quads_];
    Strip* strips = &strips_[i / tile_rows * strips_per_tile()];
    const size_t r = i % tile_rows;
    double code_squares = 0;
    double error_squares = 0;
    for (size_t j = 0; j < length; ++j) {
      const double steps = step_[j] == 0 ? 0 : (double{rows[i][j]} - mean_[j]) / step_[j];
      // A damaged template leaves a NaN in the error, which makes its row survive every screen.
      const bool fits = std::abs(steps) < largest_code + 0.5;
      const int shifted = fits ? static_cast<int>(steps + 128.5) : 128;
      const double code = shifted - 128;
      slabs[j / quad].codes[r][j % quad] = static_cast<uint8_t>(shifted);
      code_squares += code * code;
      error_squares += (steps - code) * (steps - code);
    }
    strips[code_norms].values[r] = static_cast<float>(std::sqrt(code_squares));
    strips[error_norms].values[r] = static_cast<float>(std::sqrt(error_squares));
    for (size_t x = 0; x < exact_.size(); ++x) {
      strips[first_exact + x].values[r] = rows[i][exact_[x]] - mean_[exact_[x]];
    }
  }
}

RoundedRows::RoundedRows(ByteReader& reader, size_t rows, size_t length)
    : RoundedRows(rows, length) {
  mean_ = reader.array<float>();
  reach_ = reader.array<float>();
  exact_ = reader.array<uint32_t>();
  codes_ = reader.array<Slab>();
  strips_ = reader.array<Strip>();
  reader.require(
      length <= max_length && mean_.size() == length && reach_.size() == length &&
          exact_.size() <= most_exact_columns &&
          std::ranges::all_of(exact_, [&](uint32_t column) { return column < length; }) &&
          codes_.size() == tiles_ * quads_ && strips_.size() == tiles_ * strips_per_tile(),
      "its templates have the wrong shape");
  derive_columns();
}

void RoundedRows::write(ByteWriter& writer) const {
  writer.array(mean_);
  writer.array(reach_);
  writer.array(exact_);
  writer.array(codes_);
  writer.array(strips_);
}

size_t RoundedRows::bytes() const {
  return 4 * bytes_of(mean_).size() + bytes_of(codes_).size() + bytes_of(strips_).size();
}

}  // namespace face::kernels
