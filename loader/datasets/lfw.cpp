#include "loader/datasets/lfw.h"

#include <algorithm>
#include <set>

#include "loader/formats/manifest.h"
#include "loader/formats/pair_list.h"
#include "loader/formats/pattern.h"
#include "loader/text/archive.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

std::optional<ListedImage> recognise_lfw(const File& file) {
  static const Regex name(R"((.+)_\d{4})");
  const auto parts = name.match(file.stem);
  if (!parts) return std::nullopt;
  ListedImage image{{.name = "lfw/" + file.stem, .subject = "lfw/" + parts->front()}};
  image.centred = true;
  return image;
}

// The lists of one protocol. Kaggle's copy has matchpairsDevTest.csv and mismatchpairsDevTest.csv.
void add_pairs(Dataset& dataset, const std::string& name, const std::vector<File>& lists) {
  Protocol protocol{
      .name = prefixed("lfw", name), .may_lack_images = true, .trains_on_other_folds = true};
  for (const File& list : lists) {
    dataset.files_read.insert(list.path);
    auto pairs = read_pair_list(list.path);
    if (!pairs) {
      throw Error("{}: expected rows such as 'Ann 1 4' and 'Ann 2 Bob 1', or two paths and 1 or 0",
                  list.path.string());
    }
    for (auto& [pair, fold] : *pairs) {
      for (std::string* path : {&pair.gallery, &pair.probe}) {
        const std::string stem = std::filesystem::path(image_name({}, *path)).stem();
        *path = prefixed("lfw", stem);
      }
      protocol.pairs.push_back({fold, "eval", {pair.gallery}, {pair.probe}, pair.origin});
      dataset.claims.push_back(pair);
    }
  }
  dataset.protocols.push_back(std::move(protocol));
}

// The funnelled release has pairs_01.txt and so on, which are in another format.
const Regex& list_name() {
  static const Regex name("(?:(?:mis)?match)?(pairs[a-z]*)");
  return name;
}

// Those below the root, or else beside it.
std::vector<File> find_pair_files(const Tree& tree) {
  const auto is_list = [](const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    return (extension == ".txt" || extension == ".csv") && list_name().match(path.stem());
  };
  std::vector<File> lists = tree.files;
  std::erase_if(lists, [&](const File& file) { return !is_list(file.path); });
  if (!lists.empty()) return lists;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(tree.root / "..", unreadable)) {
    if (is_list(entry) && entry.is_regular_file(unreadable))
      lists.push_back(list_files(entry.path()).front());
  }
  std::ranges::sort(lists, {}, &File::relative);
  return lists;
}

}  // namespace

Dataset read_lfw(const std::filesystem::path& root, const LfwOptions& options) {
  const Tree tree = walk(root);
  Dataset dataset = collect_photos(tree, "named like LFW's Ann_Example_0001", recognise_lfw);
  add_point_files(dataset, tree.files, options.landmarks);
  require_landmarks_used(dataset, options.landmarks);

  std::set<std::string> stems;
  std::map<std::string, std::vector<File>> lists;  // by protocol
  for (const File& file :
       options.pairs.empty() ? find_pair_files(tree) : list_files(options.pairs)) {
    const std::string stem = unpacked_name(file.path).stem();
    const auto parts = list_name().match(stem);
    if (stems.insert(stem).second) lists[parts ? parts->front() : stem].push_back(file);
  }
  for (const auto& [name, files] : lists) add_pairs(dataset, name, files);
  if (lists.empty())
    dataset.notes.emplace_back("no protocol was made: found no pairs.txt; name it with --pairs");
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
