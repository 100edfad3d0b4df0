// Files of many vectors: NumPy's .npy and .npz, and tables.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "loader/notes.h"

namespace face::loader {

inline constexpr size_t max_array_file_bytes = 8'000'000'000;  // a .npz, also once unpacked

struct VectorFile {
  std::string file;
  std::string names;     // a file that names the rows, if they do not name themselves
  std::string subjects;  // likewise, one that says whose they are
  std::string array;     // which of a .npz
};

struct VectorList {
  std::vector<std::string> names;
  std::vector<std::string> subjects;  // of each, or none
  size_t size = 0;
  std::function<std::vector<float>(size_t row)> vector;  // it may hold a NaN, or only zeros
  Notes notes;
};

// Every vector has a name: without a list of them, its subject's and its row's number.
VectorList read_vector_list(const VectorFile& request);

// A line or an element each: a text file or a .npy file. A table's column is the first that has one
// of those `headings`.
std::vector<std::string> read_labels(const std::filesystem::path& file,
                                     const std::vector<std::string_view>& headings);

extern const std::vector<std::string_view> name_headings;
extern const std::vector<std::string_view> subject_headings;

// From a header with a column `vector`, or numbered columns; or from rows of numbers after a name
// and perhaps a subject.
VectorList read_vector_table(const std::filesystem::path& file, bool has_names_elsewhere);

}  // namespace face::loader
