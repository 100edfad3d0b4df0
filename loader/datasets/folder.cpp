#include "loader/datasets/folder.h"

#include <algorithm>
#include <cmath>

#include "loader/formats/attribute_columns.h"
#include "loader/formats/pattern.h"

namespace face::loader {
namespace {

// In train/ada/1.jpg the person is the second folder, and in ada/2024/1.jpg the first. That is
// clear only if most photos have no second. Returns the first folders that hold mostly such.
std::vector<std::string> check_person_folders(std::span<const File> files) {
  std::map<std::string, int> surplus;  // of nested photos, by first folder
  int all = 0;
  const File* nested = nullptr;
  for (const File& file : files) {
    const auto depth = std::ranges::count(file.relative, '/');
    if (!file.is_photo() || depth == 0) continue;
    surplus[file.relative.substr(0, file.relative.find('/'))] += depth > 1 ? 1 : -1;
    all += depth > 1 ? 1 : -1;
    if (depth > 1) nested = &file;
  }
  if (all > 0) {
    throw Error(
        "it is unclear which folder of {} names the person; add --pattern '{{subject}}/**' for "
        "the first, or --pattern '{{subject}}/*' for the last",
        quote(nested->relative));
  }
  std::vector<std::string> doubtful;
  for (const auto& [folder, count] : surplus) {
    if (count >= 0) doubtful.push_back(folder);
  }
  return doubtful;
}

double angle(const File& file, std::string_view field, std::string_view text, double limit) {
  const auto degrees = parse_number(text);
  if (!degrees || !(std::abs(*degrees) <= limit)) {
    throw Error("{}: {{{}}} is {}; expected degrees within {}", file.path.string(), field,
                quote(text), limit);
  }
  return *degrees;
}

ListedImage from_fields(const File& file, const NamePattern::Fields& fields,
                        std::string_view dataset) {
  ListedImage image{{.name = prefixed(dataset, file.relative)}};
  vision::Angles angles;
  for (const auto& [field, text] : fields) {
    if (field == "subject") {
      image.subject = prefixed(dataset, text);
    } else if (field == "pose") {
      image.pose.name = text;
    } else if (field == "yaw") {
      angles.yaw = angle(file, field, text, 180);
    } else if (field == "pitch") {
      angles.pitch = angle(file, field, text, 90);
    } else {
      image.attributes[field] = text;
    }
  }
  if (fields.contains("yaw") || fields.contains("pitch")) image.pose.angles = angles;
  return image;
}

}  // namespace

Dataset read_folder(const std::filesystem::path& root, const FolderOptions& options) {
  const Tree tree = walk(root);
  const bool by_person = options.pattern.empty();
  const auto doubtful = by_person ? check_person_folders(tree.files) : std::vector<std::string>();
  const NamePattern pattern(by_person ? "{subject}/**" : options.pattern, {"subject"});

  Dataset dataset = collect_photos(
      tree, by_person ? "in a person's folder (see --pattern)" : pattern.description(),
      [&](const File& file) {
        const auto fields = pattern.match(file);
        return fields ? std::optional(from_fields(file, *fields, options.dataset)) : std::nullopt;
      });
  settle_attributes(dataset);
  note(dataset.notes,
       "folders taken for one person each, with all the folders in them (see --pattern)", doubtful);
  add_point_files(dataset, tree.files, options.landmarks);
  require_landmarks_used(dataset, options.landmarks);
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
