// FERET's standard galleries and probe sets. They cannot be told from file names, only from lists:
// NIST's .names and .txt, CSU's .srt, or OpenBR's .xml.
#include <algorithm>
#include <set>

#include "loader/datasets/feret.h"
#include "loader/formats/pattern.h"
#include "loader/formats/xml.h"
#include "loader/text/text.h"

namespace face::loader {
namespace {

// fa, fb, fc, dup1 or dup2; empty for any other file.
std::string partition_of(const File& file) {
  static const Regex gallery("(?:feret_)?gallery|fa");
  static const Regex probes("(?:probe_)?(?:fa)?(fb|fc|dup1|dup2)(?:_.*)?");
  const std::set<std::string_view> extensions = {".names", ".srt", ".txt", ".xml"};
  if (!extensions.contains(file.extension)) return "";
  if (gallery.match(file.stem)) return "fa";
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

List read_list(const File& file) {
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

void add_feret_partitions(Dataset& dataset, std::span<const File> files) {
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
    const List gallery = read_list(*lists.at("fa"));
    for (const auto& [partition, file] : lists) {
      const std::string name = fmt::format("feret/{}{}", gallery.colour ? "color-" : "", partition);
      if (partition == "fa" || !made.insert(name).second) continue;
      dataset.protocols.push_back(
          {.name = name,
           .may_lack_images = true,
           .members = {{only_fold, "eval", "gallery", gallery.images},
                       {only_fold, "eval", "probe", read_list(*file).images}}});
    }
  }
  if (made.empty()) {
    dataset.notes.emplace_back(
        "feret/fb, fc, dup1 and dup2 were not made: no folder holds a gallery "
        "list with probe lists beside it; name one with --lists");
  }
}

}  // namespace face::loader
