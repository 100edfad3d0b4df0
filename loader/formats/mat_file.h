// Numeric matrices in MATLAB files of any version.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace face::loader {

struct MatMatrix {
  size_t rows = 0;
  size_t columns = 0;
  std::vector<float> values;  // column by column

  float at(size_t row, size_t column) const { return values[column * rows + row]; }
};

// Nothing if the file has no such variable.
std::optional<MatMatrix> read_mat_matrix(const std::filesystem::path& file,
                                         const std::string& variable);

}  // namespace face::loader
