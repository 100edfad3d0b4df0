#include "loader/formats/tree.h"

#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/unicode.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

namespace fs = std::filesystem;

const std::set<std::string_view> lossless = {".bmp", ".pgm", ".png", ".pnm",
                                             ".ppm", ".tif", ".tiff"};
const std::set<std::string_view> lossy = {".avif", ".gif", ".heic", ".heif", ".hif",
                                          ".jfif", ".jpe", ".jpeg", ".jpg",  ".webp"};
// Most raw files start like a TIFF, whose first image is only a thumbnail.
const std::set<std::string_view> unsupported = {
    ".3fr", ".arw", ".cr2", ".cr3", ".dng", ".erf", ".iiq", ".jp2", ".jxl", ".nef",
    ".nrw", ".orf", ".pef", ".psd", ".raf", ".rw2", ".sfi", ".sr2", ".srw"};
const std::set<std::string_view> point_lists = {".asf", ".eye", ".pos", ".pts"};
const std::set<std::string_view> texts = {".csv", ".gnd", ".json", ".md", ".tsv", ".txt", ".xml"};

// What operating systems, archivers and network drives keep among people's folders, in lower case.
const std::set<std::string_view> system_folders = {
    "#recycle",           "#snapshot",  "$recycle.bin", "@eadir",
    "@recently-snapshot", "@recycle",   "@__thumb",     "__macosx",
    "found.000",          "lost+found", "lost.dir",     "network trash folder",
    "recycle bin",        "recycled",   "recycler",     "system volume information",
    "temporary items",    "trashbox",   "~snapshot"};

bool is_packed(const fs::path& path) { return lower_case(path.extension().string()) == ".bz2"; }

File describe_file(const fs::path& path, std::string relative) {
  const fs::path name = is_packed(path) ? path.stem() : path.filename();
  File file{path, std::move(relative), name.stem(), lower_case(name.extension().string())};
  const bool is_known = file.is_photo() || file.holds_points() ||
                        unsupported.contains(file.extension) || texts.contains(file.extension);
  file.starts_like_photo =
      !is_known && vision::starts_like_photo(bytes_of(start_of_file(path, 32)));
  return file;
}

// `above` holds the folders being walked, so that a link to one of them does not loop.
void walk_below(const fs::path& folder, const std::string& prefix, std::set<fs::path> above,
                Tree& tree) {
  if (!above.insert(canonical(folder)).second) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    std::error_code broken_link;  // listed as a file, and reported if it is read
    const bool is_folder = entry.is_directory(broken_link);
    if (name.starts_with('.') || system_folders.contains(lower_case(name))) {
      tree.passed_over.push_back(prefix + name + (is_folder ? "/" : ""));
    } else if (is_folder) {
      walk_below(entry.path(), prefix + name + '/', above, tree);
    } else {
      tree.files.push_back(describe_file(entry.path(), prefix + name));
    }
  }
}

int distance_from_original(const File& file) {
  return is_packed(file.path) ? 0 : lossless.contains(file.extension) ? 1 : 2;
}

}  // namespace

bool File::is_photo() const {
  return starts_like_photo || lossless.contains(extension) || lossy.contains(extension);
}

bool File::holds_points() const { return point_lists.contains(extension); }

std::string File::folder(int levels) const {
  fs::path above = absolute(path).lexically_normal();
  for (int level = 0; level < levels; ++level) above = above.parent_path();
  return lower_case(above.filename().string());
}

Tree walk(const fs::path& root) {
  Tree tree{root};
  try {
    if (is_regular_file(root)) return {root, {describe_file(root, root.filename())}};
    walk_below(root, "", {}, tree);
  } catch (const fs::filesystem_error& error) {
    throw Error("{}: {}", error.path1().string(), error.code().message());
  }
  std::ranges::sort(tree.files, {}, &File::relative);
  std::ranges::sort(tree.passed_over);
  return tree;
}

void note_left_out(Notes& notes, const Tree& tree) {
  std::vector<std::string> unreadable;
  for (const File& file : tree.files) {
    if (unsupported.contains(file.extension)) unreadable.push_back(file.relative);
  }
  note(notes, "left out, as of a type that must first be converted to JPEG or PNG", unreadable);
  note(notes, "left out, as hidden or a system's own", tree.passed_over);
}

void note_other_files(Notes& notes, const Tree& tree, const std::set<fs::path>& files_read) {
  std::vector<std::string> others;
  for (const File& file : tree.files) {
    if (!file.is_photo() && !file.holds_points() && !unsupported.contains(file.extension) &&
        !files_read.contains(file.path))
      others.push_back(file.relative);
  }
  note(notes, "files that are not photos", others);
}

std::vector<File> list_files(std::span<const fs::path> roots) {
  std::vector<File> files;
  for (const fs::path& root : roots) std::ranges::move(list_files(root), std::back_inserter(files));
  return files;
}

Dataset collect_photos(const Tree& tree, std::string_view expected, const Recogniser& recognise) {
  std::map<std::string, std::pair<const File*, ListedImage>> chosen;
  std::vector<std::string> strangers, copies;
  for (const File& file : tree.files) {
    if (!file.is_photo()) continue;
    std::optional<ListedImage> image = recognise(file);
    if (!image) {
      strangers.push_back(file.relative);
      continue;
    }
    image->file = file.path;
    auto& [best, record] = chosen[image->name];
    const bool better =
        best == nullptr || distance_from_original(file) < distance_from_original(*best);
    if (best != nullptr) copies.push_back(better ? best->relative : file.relative);
    if (better) std::tie(best, record) = std::pair(&file, std::move(*image));
  }

  Dataset dataset;
  note(dataset.notes, fmt::format("left out, as not {}", expected), strangers);
  note(dataset.notes, "left out, as copies of other files", copies);
  note_left_out(dataset.notes, tree);
  if (chosen.empty()) {
    note_other_files(dataset.notes, tree);
    throw Error("{}: found no photo that is {}{}", tree.root.string(), expected,
                dataset.notes.empty() ? "" : "; " + dataset.notes.front());
  }
  for (auto& [name, choice] : chosen) dataset.images.push_back(std::move(choice.second));
  return dataset;
}

}  // namespace face::loader
