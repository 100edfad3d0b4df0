// The files below a folder, as the dataset readers see them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/records.h"

namespace face::loader {

struct File {
  std::filesystem::path path;
  std::string relative;   // to the folder that was listed
  std::string stem;       // a.b of a.b.TIF.bz2
  std::string extension;  // and .tif

  bool starts_like_photo = false;  // known only where the extension says nothing

  bool is_photo() const;
  bool holds_points() const;  // by its extension
  std::string bare_path() const { return relative.substr(0, relative.rfind('/') + 1) + stem; }

  // The name of the folder that holds it, or with `levels` = 2 of the one above, in lower case.
  std::string folder(int levels = 1) const;
};

struct Tree {
  std::filesystem::path root;
  std::vector<File> files;
  std::vector<std::string> passed_over;  // hidden files and folders, recycle bins and snapshots
};

// Every file at any depth, through links, in order of path; `root` may also be one file.
Tree walk(const std::filesystem::path& root);
inline std::vector<File> list_files(const std::filesystem::path& root) { return walk(root).files; }

// Notes what is hidden, and photos of a type that cannot be read.
void note_left_out(Notes& notes, const Tree& tree);

// Notes the files that are neither photos nor landmarks, but for those that a reader has used.
void note_other_files(Notes& notes, const Tree& tree,
                      const std::set<std::filesystem::path>& files_read = {});

// The files of each root in turn.
std::vector<File> list_files(std::span<const std::filesystem::path> roots);

// The photos that `recognise` makes a record of, with `file` set, in order of name. Of several
// copies under one name it takes the one nearest the original: packed, then lossless, then lossy.
// The other photos are noted as not being `expected`; if there are only such, that is an error.
using Recogniser = std::function<std::optional<ListedImage>(const File&)>;
Dataset collect_photos(const Tree& tree, std::string_view expected, const Recogniser& recognise);

}  // namespace face::loader
