#include "loader/datasets/lfw.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "loader/formats/pattern.h"
#include "loader/text/rows.h"

namespace face::loader {
namespace {

// The subject of each image that a fold uses, by the image's name.
using FoldImages = std::map<std::string, std::string>;

std::optional<ListedImage> recognise_lfw(const File& file) {
  static const Regex name(R"((.+)_\d{4})");
  const auto parts = name.match(file.stem);
  if (!parts) return std::nullopt;
  ListedImage image{{.name = "lfw/" + file.stem, .subject = "lfw/" + parts->front()}};
  image.centred = true;
  return image;
}

size_t whole_number(Rows& rows, size_t cell) {
  const double number = rows.finite(cell);
  if (number < 1 || number > 1e6 || number != std::floor(number)) {
    rows.fail("found {}; expected a whole number from 1", quote(rows[cell]));
  }
  return static_cast<size_t>(number);
}

// "Ann 1 4" for one person, or "Ann 2 Bob 1" for two.
Pairs read_pair(Rows& rows, const std::string& fold, FoldImages& used) {
  const auto filled = std::ranges::count_if(rows.cells(), [](auto cell) { return !cell.empty(); });
  if (filled != 3 && filled != 4) {
    rows.fail("found {} cells; expected a name and two numbers, or two names with a number each",
              filled);
  }
  const auto image = [&](size_t name, size_t number) {
    const std::string subject = prefixed("lfw", rows[name]);
    return used.emplace(fmt::format("{}_{:04}", subject, whole_number(rows, number)), subject)
        .first->first;
  };
  return {fold, "eval", {image(0, 1)}, {filled == 3 ? image(0, 2) : image(2, 3)}, rows.where()};
}

// Each fold trains on the others, whose people differ from its own in the published lists.
void add_worlds(Protocol& protocol, const std::map<std::string, FoldImages>& folds) {
  for (const auto& [fold, own] : folds) {
    std::set<std::string_view> tested;
    for (const auto& [image, subject] : own) tested.insert(subject);
    Members world{fold, "eval", "world"};
    for (const auto& [other, images] : folds) {
      for (const auto& [image, subject] : images) {
        if (!tested.contains(subject)) world.images.push_back(image);
      }
    }
    protocol.members.push_back(std::move(world));
  }
}

// The first row holds the number of folds, unless there is one, and of pairs of each kind per fold.
Protocol read_pairs(const File& file) {
  Rows rows(file.path);
  const auto is_count = [](std::string_view cell) { return cell.empty() || parse_number(cell); };
  const auto is_counts = [&](const Rows& row) {
    return row.size() <= 4 && std::ranges::all_of(row.cells(), is_count);
  };
  if (!rows.find_first(is_counts) || !rows.next()) {
    throw Error("{}: expected a first row with the numbers of folds and pairs, such as 10 300",
                file.path.string());
  }
  const bool has_folds = rows.size() > 1 && !rows[1].empty();
  const size_t fold_count = has_folds ? whole_number(rows, 0) : 1;
  const size_t fold_size = 2 * whole_number(rows, has_folds ? 1 : 0);

  Protocol protocol{.name = "lfw/" + file.stem, .may_lack_images = true};
  std::map<std::string, FoldImages> folds;
  while (rows.next()) {
    const std::string fold =
        has_folds ? std::to_string(1 + protocol.pairs.size() / fold_size) : only_fold;
    protocol.pairs.push_back(read_pair(rows, fold, folds[fold]));
  }
  if (protocol.pairs.size() != fold_count * fold_size) {
    throw Error("{}: found {} pairs, but the first row announces {}", file.path.string(),
                protocol.pairs.size(), fold_count * fold_size);
  }
  add_worlds(protocol, folds);
  return protocol;
}

std::vector<File> find_pair_files(const std::filesystem::path& root, std::vector<File> files) {
  // The funnelled release has pairs_01.txt and so on, which are in another format.
  static const Regex list_name("pairs[a-z]*");
  std::erase_if(files, [](const File& file) {
    return file.extension != ".txt" || !list_name.match(file.stem);
  });
  if (!files.empty()) return files;
  for (const char* name : {"pairs.txt", "pairsDevTrain.txt", "pairsDevTest.txt"}) {
    if (is_regular_file(root / ".." / name))
      files.push_back(list_files(root / ".." / name).front());
  }
  return files;
}

}  // namespace

Dataset read_lfw(const std::filesystem::path& root, const LfwOptions& options) {
  const std::vector<File> files = list_files(root);
  Dataset dataset = collect_photos(root, files, "named like LFW's Ann_Example_0001", recognise_lfw);
  add_point_files(dataset, files, options.landmarks);
  std::set<std::string> stems;
  for (const File& file :
       options.pairs.empty() ? find_pair_files(root, files) : list_files(options.pairs)) {
    if (stems.insert(file.stem).second) dataset.protocols.push_back(read_pairs(file));
  }
  if (stems.empty())
    dataset.notes.emplace_back("no protocol was made: found no pairs.txt; name it with --pairs");
  return dataset;
}

}  // namespace face::loader
