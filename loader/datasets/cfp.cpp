#include "loader/datasets/cfp.h"

#include <algorithm>

#include "loader/formats/manifest.h"
#include "loader/formats/pattern.h"
#include "loader/text/rows.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// The person, the view and the shot of 001/frontal/01.jpg.
std::optional<std::vector<std::string>> cfp_parts(const std::string& path) {
  static const Regex name(R"((?:.*/)?(\d{3})/(frontal|profile)/(\d{2})(?:\.[\w.]+)?)");
  return name.match(path);
}

std::string cfp_name(const std::vector<std::string>& parts) {
  return fmt::format("{}/{}/{}", parts[0], lower_case(parts[1]), parts[2]);
}

// Profiles face either way, so poses are left to be estimated.
std::optional<ListedImage> recognise_cfp(const File& file) {
  const auto parts = cfp_parts(file.relative);
  if (!parts) return std::nullopt;
  ListedImage image{
      {.name = prefixed("cfp", cfp_name(*parts)), .subject = prefixed("cfp", parts->front())},
      {{"view", lower_case((*parts)[1])}}};
  image.centred = true;
  return image;
}

// Images' names, by the numbers that the splits know them by.
using CfpIndex = std::map<double, std::string>;

CfpIndex read_cfp_index(Dataset& dataset, const Tree& tree, std::string_view stem,
                        std::string_view prefix) {
  const auto file = std::ranges::find_if(
      tree.files, [&](const File& one) { return lower_case(one.stem) == stem; });
  CfpIndex index;
  if (file == tree.files.end()) return index;
  dataset.files_read.insert(file->path);
  constexpr std::string_view expected = "expected a number and a path such as 001/frontal/01.jpg";
  const auto path_in = [](const Rows& row) {
    return cfp_parts(image_name({}, row.cells().back()));
  };
  Rows rows(file->path);
  if (!rows.find_data([&](const Rows& row) { return row.size() > 1 && path_in(row); }))
    throw Error("{}: {}", rows.name(), expected);
  while (rows.next()) {
    const auto parts = path_in(rows);
    if (!parts) rows.fail("{}", expected);
    index[rows.finite(0)] = prefixed(prefix, cfp_name(*parts));
  }
  return index;
}

void add_cfp_pairs(Dataset& dataset, const Tree& tree, const std::string& kind,
                   const CfpIndex& gallery, const CfpIndex& probes) {
  Protocol protocol{
      .name = prefixed("cfp", kind), .may_lack_images = true, .trains_on_other_folds = true};
  for (const File& file : tree.files) {
    const std::string stem = lower_case(file.stem);
    if ((stem != "same" && stem != "diff") || file.folder(2) != kind) continue;
    const std::string fold = file.folder().substr(file.folder().starts_with('0') ? 1 : 0);
    dataset.files_read.insert(file.path);
    Rows rows(file.path);
    if (!rows.find_data([](const Rows& row) { return row.size() == 2 && parse_number(row[0]); }))
      throw Error("{}: expected rows of two numbers, such as 1,7", rows.name());
    while (rows.next()) {
      const auto image = [&](const CfpIndex& index, size_t cell) {
        const auto found = index.find(rows.finite(cell));
        if (found == index.end())
          rows.fail("{} is not a number in Pair_list_{}.txt", quote(rows[cell]),
                    cell == 1 && kind == "fp" ? 'P' : 'F');
        return found->second;
      };
      const ClaimedPair& pair = dataset.claims.emplace_back(
          ClaimedPair{image(gallery, 0), image(probes, 1), stem == "same", rows.where()});
      protocol.pairs.push_back({fold, "eval", {pair.gallery}, {pair.probe}, pair.origin});
    }
  }
  if (protocol.pairs.empty()) {
    dataset.notes.push_back(
        fmt::format("{} was not made: found no same.txt or diff.txt for it below Protocol/Split",
                    protocol.name));
  } else {
    dataset.protocols.push_back(std::move(protocol));
  }
}

}  // namespace

Dataset read_cfp(const std::filesystem::path& root, const CfpOptions& options) {
  const Tree tree = walk(root);
  const bool has_photos = std::ranges::any_of(tree.files, &File::is_photo);
  Dataset dataset = has_photos
                        ? collect_photos(tree, "named like CFP's 001/frontal/01", recognise_cfp)
                        : Dataset{.names_loosely = true};
  add_point_files(dataset, tree.files, options.landmarks);
  require_landmarks_used(dataset, options.landmarks);

  const std::string_view prefix = has_photos ? "cfp" : "";
  const CfpIndex frontal = read_cfp_index(dataset, tree, "pair_list_f", prefix);
  add_cfp_pairs(dataset, tree, "fp", frontal, read_cfp_index(dataset, tree, "pair_list_p", prefix));
  add_cfp_pairs(dataset, tree, "ff", frontal, frontal);
  if (!has_photos && dataset.protocols.empty())
    throw Error("{}: found neither CFP's photos nor its folder Protocol", root.string());
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
