// FERET's standard galleries and probe sets. They cannot be told from file names, only from lists:
// NIST's .names and .txt, CSU's .srt, or OpenBR's .xml.
#include <algorithm>
#include <set>

#include "loader/datasets/feret.h"
#include "loader/formats/pattern.h"
#include "loader/formats/xml.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// fa, fb, fc, dup1, dup2 or a pose; empty for any other file.
std::string partition_of(const File& file) {
  static const Regex gallery("(?:feret_)?gallery|fa");
  static const Regex probes("(?:probe_)?(?:fa)?(fb|fc|dup1|dup2)(?:_.*)?");
  const std::set<std::string_view> extensions = {".names", ".srt", ".txt", ".xml"};
  if (!extensions.contains(file.extension)) return "";
  if (gallery.match(file.stem)) return "fa";
  static const Regex pose("[qhp][lr]|r[a-e]");
  if (pose.match(file.stem)) return lower_case(file.stem);
  const auto parts = probes.match(file.stem);
  return parts ? lower_case(parts->front()) : "";
}

struct List {
  std::vector<std::string> images;
  bool colour = false;

  bool add(std::string_view file_name) {
    const auto name = parse_feret_name(file_name);
    if (name) {
      images.push_back(name->image);
      colour = name->colour;
    }
    return name.has_value();
  }
};

List read_list(Dataset& dataset, const File& file) {
  dataset.files_read.insert(file.path);
  List list;
  if (file.extension == ".xml") {
    const pugi::xml_document document = read_xml(file.path);
    for (const pugi::xpath_node& name : document.select_nodes("/*/*/presentation/@file-name")) {
      list.add(name.attribute().value());
    }
    return list;
  }
  for (Rows rows(file.path); rows.next();) {
    const auto named =
        std::ranges::count_if(rows.cells(), [&](auto cell) { return list.add(cell); });
    if (named == 0 && !list.images.empty())
      rows.fail("{} is not the name of a FERET image", quote(rows.cells().back()));
  }
  return list;
}

}  // namespace

bool is_feret_training_list(const File& file) {
  const std::string stem = lower_case(file.stem);
  return stem == "feret_training" || (stem == "all_basenames" && file.folder() == "training_cd");
}

void add_feret_partitions(Dataset& dataset, std::span<const File> files) {
  const auto training = std::ranges::find_if(files, is_feret_training_list);
  const List world = training == files.end() ? List() : read_list(dataset, *training);

  // A probe list goes with the gallery beside it: the discs hold other files named gallery.names.
  // Where several folders have lists, the FERET evaluation's own comes first.
  std::map<std::pair<bool, std::filesystem::path>, std::map<std::string, const File*>> folders;
  for (const File& file : files) {
    if (const std::string partition = partition_of(file); !partition.empty()) {
      folders[{file.folder() != "feret", file.path.parent_path()}].emplace(partition, &file);
    }
  }

  std::set<std::string> made;
  for (const auto& [folder, lists] : folders) {
    if (!lists.contains("fa") || lists.size() == 1) continue;
    const List gallery = read_list(dataset, *lists.at("fa"));
    for (const auto& [partition, file] : lists) {
      const std::string name = fmt::format("feret/{}{}", gallery.colour ? "color-" : "", partition);
      if (partition == "fa" || !made.insert(name).second) continue;
      dataset.protocols.push_back(
          {.name = name,
           .may_lack_images = true,
           .members = {{only_fold, "eval", "gallery", gallery.images},
                       {only_fold, "eval", "probe", read_list(dataset, *file).images}}});
      if (world.images.empty() || world.colour != gallery.colour) continue;
      // It was published with subjects of the gallery, and some of the very photos.
      Protocol& protocol = dataset.protocols.back();
      protocol.members.push_back({only_fold, "eval", "world", world.images});
      protocol.closed_set = protocol.has_published_world = true;
    }
  }
  if (made.contains("feret/fb") && world.images.empty()) {
    dataset.notes.emplace_back(
        "feret/fb and its fellows have no world set: found neither training_cd/all_basenames.txt "
        "nor feret_training.srt; name its folder with --lists");
  }
  if (made.empty()) {
    dataset.notes.emplace_back(
        "feret/fb, fc, dup1 and dup2 were not made: no folder holds a gallery "
        "list with probe lists beside it; name one with --lists");
  }
}

}  // namespace face::loader
