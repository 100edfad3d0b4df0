#include "loader/formats/mat_file.h"

#include <memory>
#include <span>

#include <matio.h>

#include "support/error.h"
#include "support/shared_library.h"

namespace face::loader {
namespace {

constexpr size_t max_values = 200'000'000;

// Loaded on use: see CMakeLists.txt.
const SharedLibrary& matio() {
  static const SharedLibrary library(FACE_MATIO_LIBRARY, "reading .mat files", "libmatio-dev");
  return library;
}

#define MATIO(name) FACE_LOADED(matio(), name)

// matio reports a file that is cut short only in its log, and goes on with zeros.
thread_local bool damage_reported = false;

void note_damage(int level, char*) {
  if ((level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL | MATIO_LOG_LEVEL_WARNING)) != 0) {
    damage_reported = true;
  }
}

template <typename T>
std::vector<float> values_as(const matvar_t& matrix) {
  const std::span values(static_cast<const T*>(matrix.data), matrix.nbytes / sizeof(T));
  return {values.begin(), values.end()};
}

std::vector<float> values_of(const matvar_t& matrix) {
  switch (matrix.class_type) {
    case MAT_C_DOUBLE:
      return values_as<double>(matrix);
    case MAT_C_SINGLE:
      return values_as<float>(matrix);
    case MAT_C_UINT8:
      return values_as<uint8_t>(matrix);
    case MAT_C_INT16:
      return values_as<int16_t>(matrix);
    case MAT_C_UINT16:
      return values_as<uint16_t>(matrix);
    case MAT_C_INT32:
      return values_as<int32_t>(matrix);
    case MAT_C_INT64:
      return values_as<int64_t>(matrix);
    default:
      return {};
  }
}

}  // namespace

std::optional<MatMatrix> read_mat_matrix(const std::filesystem::path& file,
                                         const std::string& variable) {
  damage_reported = false;
  MATIO(Mat_LogInitFunc)("sqlite-face", note_damage);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> mat(
      MATIO(Mat_Open)(file.c_str(), MAT_ACC_RDONLY), MATIO(Mat_Close));
  if (!mat) throw Error("{}: cannot be read as a MATLAB file", file.string());

  const std::unique_ptr<matvar_t, decltype(&Mat_VarFree)> matrix(
      MATIO(Mat_VarReadInfo)(mat.get(), variable.c_str()), MATIO(Mat_VarFree));
  if (!matrix && !damage_reported) return std::nullopt;
  if (matrix && (matrix->rank != 2 || matrix->isComplex != 0 || matrix->dims[0] == 0 ||
                 matrix->dims[1] > max_values / matrix->dims[0])) {
    throw Error("{}: {} must be a real matrix of 1 to {} values", file.string(), variable,
                max_values);
  }
  if (!matrix || MATIO(Mat_VarReadDataAll)(mat.get(), matrix.get()) != 0 ||
      matrix->data == nullptr || damage_reported) {
    throw Error("{}: the file is damaged or cut short", file.string());
  }

  MatMatrix result{matrix->dims[0], matrix->dims[1], values_of(*matrix)};
  if (result.values.size() != result.rows * result.columns) {
    throw Error("{}: {} must be a full matrix of numbers", file.string(), variable);
  }
  return result;
}

}  // namespace face::loader
