#include "loader/datasets/folder.h"

#include <algorithm>
#include <cmath>

#include "loader/formats/attribute_columns.h"
#include "loader/formats/pattern.h"

namespace face::loader {
namespace {

// In train/ada/1.jpg the person is the second folder, and in ada/2024/1.jpg the first.
void require_person_folders(std::span<const File> files) {
  const File* nested = nullptr;
  for (const File& file : files) {
    if (!file.is_photo()) continue;
    const auto depth = std::ranges::count(file.relative, '/');
    if (depth == 1) return;
    if (depth > 1) nested = &file;
  }
  if (nested != nullptr) {
    throw Error(
        "it is unclear which folder of {} names the person; add --pattern '{{subject}}/**' for "
        "the first, or --pattern '{{subject}}/*' for the last",
        quote(nested->relative));
  }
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
  const std::vector<File> files = list_files(root);
  const bool by_person = options.pattern.empty();
  if (by_person) require_person_folders(files);
  const NamePattern pattern(by_person ? "{subject}/**" : options.pattern, {"subject"});

  Dataset dataset = collect_photos(
      root, files, by_person ? "in a person's folder (see --pattern)" : pattern.description(),
      [&](const File& file) {
        const auto fields = pattern.match(file);
        return fields ? std::optional(from_fields(file, *fields, options.dataset)) : std::nullopt;
      });
  settle_attributes(dataset);
  add_point_files(dataset, files, options.landmarks);
  return dataset;
}

}  // namespace face::loader
