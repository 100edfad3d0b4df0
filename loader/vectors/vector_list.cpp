#include "loader/vectors/vector_list.h"

#include <algorithm>
#include <memory>

#include "loader/records.h"
#include "loader/text/archive.h"
#include "loader/text/rows.h"
#include "loader/text/text.h"
#include "store/images/npy.h"
#include "support/files.h"
#include "support/unicode.h"

namespace face::loader {

const std::vector<std::string_view> name_headings = {
    "name",  "names",  "path", "paths", "filename",   "filenames",   "file",    "files",
    "image", "images", "key",  "keys",  "image_path", "image_paths", "img_path"};
const std::vector<std::string_view> subject_headings = {
    "subject", "subjects", "subject_id", "label", "labels", "identity", "person", "y"};

namespace {

using store::NpyArray;

template <typename Read>
auto naming_file(std::string_view file, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error("{}: {}", file, error.what());
  }
}

// Whether a file starts as a .npy does. A pipe is not looked into.
bool is_npy_file(const std::filesystem::path& file) {
  return store::is_npy(bytes_of(start_of_file(file, 8)));
}

// `owner` keeps the array's bytes.
VectorList rows_of(const NpyArray& array, const std::shared_ptr<const void>& owner) {
  return {.size = array.rows(), .vector = [array, owner](size_t row) { return array.vector(row); }};
}

VectorList read_npy_vectors(const std::string& file) {
  const auto bytes = std::make_shared<const Bytes>(read_file(file, max_array_file_bytes));
  return naming_file(file, [&] { return rows_of(NpyArray(*bytes), bytes); });
}

// The arrays of a .npz file, by name.
class Npz {
 public:
  explicit Npz(const std::string& file)
      : members_(std::make_shared<Members>(
            unpack_all(read_file(file, max_array_file_bytes), file, max_array_file_bytes))) {
    for (const auto& [path, content] : *members_) {
      const std::string name = path.ends_with(".npy") ? path.substr(0, path.size() - 4) : path;
      try {
        arrays_.emplace_back(name, NpyArray(content));
      } catch (const Error& error) {
        unread_.push_back(fmt::format("the array {} is not read: {}", quote(name), error.what()));
      }
    }
  }

  VectorList read(const std::string& wanted) const {
    std::vector<std::string> matrices;
    for (const auto& [name, array] : arrays_) {
      const bool is_matrix = !array.holds_text() && array.rows() > 1 && array.columns() > 1;
      if (wanted.empty() ? is_matrix : name == wanted) matrices.push_back(name);
    }
    if (matrices.empty() && wanted.empty()) return one_each();
    if (matrices.size() != 1) {
      std::vector<std::string> names;
      names.reserve(arrays_.size());
      for (const auto& [name, array] : arrays_) names.push_back(quote(name));
      throw Error("choose the array of vectors with --array; it holds {}", first_few(names));
    }
    VectorList list =
        rows_of(std::ranges::find(arrays_, matrices[0], &Named::first)->second, members_);
    list.names = labels(name_headings, list.size);
    list.subjects = labels(subject_headings, list.size);
    list.notes = unread_;
    if (!list.names.empty() || !list.subjects.empty()) return list;
    // np.savez(file, vectors, names) calls them arr_0 and arr_1.
    const auto is_text = [&](const Named& one) {
      return one.second.holds_text() && one.second.size() == list.size;
    };
    if (std::ranges::count_if(arrays_, is_text) == 1)
      list.names = std::ranges::find_if(arrays_, is_text)->second.texts();
    return list;
  }

 private:
  using Members = std::vector<std::pair<std::string, Bytes>>;
  using Named = std::pair<std::string, NpyArray>;

  std::vector<std::string> labels(const std::vector<std::string_view>& headings,
                                  size_t count) const {
    for (const std::string_view heading : headings) {
      for (const auto& [name, array] : arrays_) {
        if (snake_case(name) != heading || (array.rows() > 1 && array.columns() > 1)) continue;
        if (array.size() == count) return array.texts();
        throw Error("the array {} has {} elements, for {} vectors", quote(name), array.size(),
                    count);
      }
    }
    return {};
  }

  // As np.savez(file, **vectors_by_name) writes.
  VectorList one_each() const {
    if (!unread_.empty()) throw Error("{}", unread_.front());
    VectorList list{.size = arrays_.size(),
                    .vector = [arrays = arrays_, owner = members_](size_t row) {
                      return arrays[row].second.vector(0);
                    }};
    for (const auto& [name, array] : arrays_) {
      if (array.holds_text() || array.rows() > 1)
        throw Error(
            "expected an array with a row for each of several vectors; choose one with --array");
      list.names.push_back(name);
    }
    return list;
  }

  std::shared_ptr<const Members> members_;
  std::vector<Named> arrays_;
  std::vector<std::string> unread_;
};

VectorList read_any_vectors(const VectorFile& request) {
  const bool is_npz =
      start_of_file(request.file, 2) == "PK" && !lower_case(request.file).ends_with(".zip");
  if (is_npz) {
    const Npz npz(request.file);
    return naming_file(request.file, [&] { return npz.read(request.array); });
  }
  if (!request.array.empty())
    throw Error("--array is for a .npz file, and {} is none", request.file);
  if (is_npy_file(request.file) || request.file.ends_with(".npy"))
    return read_npy_vectors(request.file);
  return read_vector_table(request.file, !request.names.empty() || !request.subjects.empty());
}

// Nothing unless it is a table of several columns, one of which has such a heading.
std::optional<std::vector<std::string>> labels_in_column(
    const std::filesystem::path& file, const std::vector<std::string_view>& headings) {
  Rows rows(file);
  // "image 1" is a name, and no header.
  const auto is_heading = [](const std::string& word) {
    return std::ranges::contains(name_headings, word) ||
           std::ranges::contains(subject_headings, word);
  };
  const auto is_header = [&](const Rows& row) {
    return row.size() > 1 && row.any_column(headings) &&
           (row.delimiter() != Delimiter::blanks || std::ranges::all_of(row.columns(), is_heading));
  };
  if (!rows.find_header(is_header)) return std::nullopt;
  std::vector<std::string> labels;
  for (const size_t chosen = *rows.any_column(headings); rows.next();)
    labels.emplace_back(rows.filled(chosen));
  return labels;
}

}  // namespace

std::vector<std::string> read_labels(const std::filesystem::path& file,
                                     const std::vector<std::string_view>& headings) {
  if (is_npy_file(file)) {
    const Bytes bytes = read_file(file, max_array_file_bytes);
    return naming_file(file.string(), [&] { return NpyArray(bytes).texts(); });
  }
  if (is_regular_file(file)) {
    if (auto labels = labels_in_column(file, headings)) return std::move(*labels);
  }
  std::vector<std::string> labels;
  for (Rows rows(file, Delimiter::tab); rows.next();) labels.emplace_back(rows.filled(0));
  if (!labels.empty() && std::ranges::contains(headings, snake_case(labels.front())))
    labels.erase(labels.begin());
  return labels;
}

VectorList read_vector_list(const VectorFile& request) {
  VectorList list = read_any_vectors(request);
  if (list.size == 0) throw Error("{}: found no vectors", request.file);
  const auto counted = [&](const std::string& file, std::vector<std::string> labels) {
    if (labels.size() == list.size) return labels;
    throw Error("{} has {} rows, but {} has {} vectors", file, labels.size(), request.file,
                list.size);
  };
  if (!request.names.empty()) {
    list.names = counted(request.names, read_labels(request.names, name_headings));
    const bool may_be_table =
        is_regular_file(std::filesystem::path(request.names)) && !is_npy_file(request.names);
    if (auto own = may_be_table ? labels_in_column(request.names, subject_headings) : std::nullopt)
      list.subjects = counted(request.names, std::move(*own));
  }
  if (!request.subjects.empty())
    list.subjects = counted(request.subjects, read_labels(request.subjects, subject_headings));
  if (!list.names.empty()) return list;
  if (list.subjects.empty()) {
    throw Error("{}: nothing names its {} vectors; pass --names or --subjects{}", request.file,
                list.size, list.notes.empty() ? "" : "; " + list.notes.front());
  }
  for (size_t row = 0; row < list.size; ++row)
    list.names.push_back(fmt::format("{}/{}", list.subjects[row], row + 1));
  return list;
}

}  // namespace face::loader
