#include "loader/formats/tree.h"

#include <algorithm>
#include <set>

#include "loader/text/text.h"
#include "support/error.h"

namespace face::loader {
namespace {

namespace fs = std::filesystem;

const std::set<std::string_view> lossless = {".bmp", ".pgm", ".png", ".pnm",
                                             ".ppm", ".tif", ".tiff"};
const std::set<std::string_view> lossy = {".jfif", ".jpe", ".jpeg", ".jpg", ".webp"};
const std::set<std::string_view> unsupported = {".arw",  ".avif", ".cr2", ".dng", ".gif", ".heic",
                                                ".heif", ".jp2",  ".jxl", ".nef", ".sfi"};

bool is_packed(const fs::path& path) { return lower_case(path.extension().string()) == ".bz2"; }

File describe_file(const fs::path& path, std::string relative) {
  const fs::path name = is_packed(path) ? path.stem() : path.filename();
  return {path, std::move(relative), name.stem(), lower_case(name.extension().string())};
}

// `above` holds the folders being walked, so that a link to one of them does not loop.
void walk(const fs::path& folder, const std::string& prefix, std::set<fs::path> above,
          std::vector<File>& files) {
  if (!above.insert(canonical(folder)).second) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "__MACOSX" || name == "@eaDir" || name == "lost+found")
      continue;
    std::error_code broken_link;  // listed as a file, and reported if it is read
    if (entry.is_directory(broken_link)) {
      walk(entry.path(), prefix + name + '/', above, files);
    } else {
      files.push_back(describe_file(entry.path(), prefix + name));
    }
  }
}

int distance_from_original(const File& file) {
  return is_packed(file.path) ? 0 : lossless.contains(file.extension) ? 1 : 2;
}

}  // namespace

bool File::is_photo() const { return lossless.contains(extension) || lossy.contains(extension); }

std::string File::folder(int levels) const {
  fs::path above = absolute(path).lexically_normal();
  for (int level = 0; level < levels; ++level) above = above.parent_path();
  return lower_case(above.filename().string());
}

std::vector<File> list_files(const fs::path& root) {
  std::vector<File> files;
  try {
    if (is_regular_file(root)) return {describe_file(root, root.filename())};
    walk(root, "", {}, files);
  } catch (const fs::filesystem_error& error) {
    throw Error("{}: {}", error.path1().string(), error.code().message());
  }
  std::ranges::sort(files, {}, &File::relative);
  return files;
}

std::vector<File> list_files(std::span<const fs::path> roots) {
  std::vector<File> files;
  for (const fs::path& root : roots) std::ranges::move(list_files(root), std::back_inserter(files));
  return files;
}

Dataset collect_photos(const fs::path& root, std::span<const File> files, std::string_view expected,
                       const Recogniser& recognise) {
  std::map<std::string, std::pair<const File*, ListedImage>> chosen;
  std::vector<std::string> strangers, copies, unreadable;
  for (const File& file : files) {
    if (unsupported.contains(file.extension)) unreadable.push_back(file.relative);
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
  dataset.note(fmt::format("left out, as not {}", expected), strangers);
  dataset.note("left out, as copies of other files", copies);
  dataset.note("left out, as of a type that must first be converted to JPEG or PNG", unreadable);
  if (chosen.empty()) {
    throw Error("{}: found no photo that is {}{}", root.string(), expected,
                dataset.notes.empty() ? "" : "; " + dataset.notes.front());
  }
  for (auto& [name, choice] : chosen) dataset.images.push_back(std::move(choice.second));
  return dataset;
}

}  // namespace face::loader
