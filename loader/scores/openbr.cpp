// A file is four lines and then its values, row by row:
//
//   S2                    or D2, for distances
//   <the gallery's list>
//   <the probes' list>
//   MF <rows> <columns> <0x12345678 as four bytes>       MF: floats; MB: bytes
#include "loader/scores/openbr.h"

#include <cstring>
#include <sstream>

#include "support/error.h"
#include "support/files.h"

namespace face::loader {
namespace {

constexpr size_t max_matrix_bytes = 4'000'000'000;
constexpr size_t max_header_bytes = 1 << 16;

enum Mask : uint8_t { ignored = 0x00, impostor = 0x7F, genuine = 0xFF };

struct Matrix {
  Bytes file;
  bool holds_distances = false;
  size_t rows = 0;
  size_t columns = 0;
  size_t start = 0;  // of the values in the file
};

Matrix read_matrix(const std::filesystem::path& path, std::string_view type, size_t value_bytes) {
  Matrix matrix{.file = read_file(path, max_matrix_bytes)};
  std::istringstream header(std::string(text_of(matrix.file).substr(0, max_header_bytes)));
  std::string kind, list, found_type, mark;
  std::getline(header, kind);
  std::getline(std::getline(header, list), list);
  std::getline(header >> found_type >> matrix.rows >> matrix.columns, mark);
  if (!header.good() || (kind != "S2" && kind != "D2") || found_type != type ||
      mark != " \x78\x56\x34\x12") {
    throw Error("{}: expected the header of a little-endian OpenBR matrix of type {}",
                path.string(), type);
  }
  matrix.holds_distances = kind == "D2";
  matrix.start = header.tellg();

  const size_t bytes = matrix.file.size() - matrix.start;
  const bool plausible =
      matrix.rows > 0 && matrix.columns > 0 && matrix.columns <= bytes / matrix.rows;
  if (!plausible || matrix.rows * matrix.columns * value_bytes != bytes) {
    throw Error("{}: {} bytes of values do not make a matrix of {} x {}", path.string(), bytes,
                matrix.rows, matrix.columns);
  }
  return matrix;
}

}  // namespace

void read_openbr(const std::filesystem::path& matrix, const std::filesystem::path& mask,
                 bool distance, const ScoreRow& base, const TrialSink& sink) {
  const Matrix scores = read_matrix(matrix, "MF", sizeof(float));
  const Matrix kinds = read_matrix(mask, "MB", 1);
  if (kinds.rows != scores.rows || kinds.columns != scores.columns) {
    throw Error("{} is {} x {}, but {} is {} x {}", mask.string(), kinds.rows, kinds.columns,
                matrix.string(), scores.rows, scores.columns);
  }
  ScoreRow trial = base;
  for (size_t cell = 0; cell < scores.rows * scores.columns; ++cell) {
    const uint8_t kind = kinds.file[kinds.start + cell];
    if (kind == ignored) continue;
    const std::string row = std::to_string(cell / scores.columns + 1);
    const std::string column = std::to_string(cell % scores.columns + 1);
    if (kind != genuine && kind != impostor) {
      throw Error("{}: row {}, column {} is {:#x}; expected 0xff, 0x7f or 0", mask.string(), row,
                  column, kind);
    }
    float score = 0;
    std::memcpy(&score, &scores.file[scores.start + cell * sizeof score], sizeof score);
    trial.score = unless_placeholder(distance || scores.holds_distances ? -score : score);
    trial.genuine = kind == genuine;
    trial.probe_label = row;
    trial.gallery_label = column;
    sink(trial);
  }
}

}  // namespace face::loader
