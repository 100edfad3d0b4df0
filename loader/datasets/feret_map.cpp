// FERET's two releases hold the same photographs, under other names and a few under other ids.
#include <algorithm>
#include <set>

#include "loader/datasets/feret.h"
#include "loader/text/rows.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

struct ReleaseMap {
  std::map<std::string, FeretName> originals;             // by the gray image's name
  std::map<std::string, std::set<std::string>> subjects;  // the colour ids of each gray one
};

ReleaseMap read_release_map(const File& file) {
  ReleaseMap map;
  for (Rows rows(file.path); rows.next();) {
    const auto gray = parse_feret_name(rows[0]);
    const auto colour = parse_feret_name(rows.cells().back());
    if (!gray && map.originals.empty()) continue;  // a title
    if (!gray || !colour || gray->colour || !colour->colour)
      rows.fail("expected the path of a gray photo, and then that of a colour one");
    map.subjects[gray->subject].insert(colour->subject);
    map.originals.emplace(gray->image, *colour);
  }
  return map;
}

bool is_of_release(const ListedImage& image, const std::string& release) {
  return image.attributes.at("release") == Attribute(release);
}

}  // namespace

bool is_feret_map(const File& file) { return lower_case(file.stem) == "gray_to_color_feret"; }

void add_feret_map(Dataset& dataset, std::span<const File> files) {
  const auto file = std::ranges::find_if(files, is_feret_map);
  if (file == files.end()) {
    const auto has = [&](const std::string& release) {
      return std::ranges::any_of(
          dataset.images, [&](const ListedImage& image) { return is_of_release(image, release); });
    };
    if (has("gray") && has("color")) {
      dataset.notes.emplace_back(
          "both releases are here without dvd1/doc/gray_to_color_feret.map, so a photograph that "
          "is "
          "in both counts as two, and a few people as two each; name its folder with --lists");
    }
    return;
  }
  dataset.files_read.insert(file->path);
  const ReleaseMap map = read_release_map(*file);
  std::vector<std::string> moved;
  for (ListedImage& image : dataset.images) {
    if (!is_of_release(image, "gray")) continue;
    const std::string before = image.subject;
    // A photo that has no original, such as a retouched one, goes where all its fellows do.
    const auto fellows = map.subjects.find(before);
    if (fellows != map.subjects.end() && fellows->second.size() == 1)
      image.subject = *fellows->second.begin();
    if (const auto original = map.originals.find(image.name); original != map.originals.end()) {
      image.subject = original->second.subject;
      image.attributes[evaluation::copy_attribute] = original->second.image;
    }
    if (image.subject != before)
      moved.push_back(fmt::format("{} is {}", image.name, image.subject));
  }
  note(dataset.notes, "gray photos whose subject the colour release corrects", moved);
}

}  // namespace face::loader
