// FERET's file names and poses, and the protocol of Lucey & Chen.
#include "loader/datasets/feret.h"

#include <algorithm>

#include "evaluation/split.h"
#include "loader/formats/pattern.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

constexpr size_t b_series_subjects = 200;

// NIST's yaws for the colour set have the opposite sign; those for the b-series have this one.
const std::map<std::string_view, double> yaws = {
    {"fa", 0},   {"fb", 0},     {"ba", 0},    {"bj", 0},     {"bk", 0},    {"bb", 60},
    {"bc", 40},  {"bd", 25},    {"be", 15},   {"bf", -15},   {"bg", -25},  {"bh", -40},
    {"bi", -60}, {"ql", -22.5}, {"qr", 22.5}, {"hl", -67.5}, {"hr", 67.5}, {"pl", -90},
    {"pr", 90},  {"ra", -45},   {"rb", -15},  {"rc", 15},    {"rd", 45},   {"re", 75}};

// The colour discs repeat each photo at half and at a quarter of its size.
bool is_reduced(const File& file) {
  const std::string size = file.folder(2);
  return size == "smaller" || size == "thumbnails";
}

std::optional<ListedImage> recognise_feret(const File& file) {
  const auto name = parse_feret_name(file.path);
  if (!name) return std::nullopt;
  ListedImage image{{.name = name->image, .subject = name->subject},
                    {{"date", name->date},
                     {"pose_code", name->pose},
                     {"release", name->colour ? "color" : "gray"}}};
  if (!name->variant.empty()) image.attributes["variant"] = name->variant;
  if (const auto yaw = yaws.find(name->pose); yaw != yaws.end())
    image.pose = {name->pose, vision::Angles{yaw->second, 0}};
  return image;
}

// Section 3 of the paper: gallery ba, probes bb to bi, and two groups that train for each other.
void add_lucey_chen(Dataset& dataset, uint64_t seed) {
  std::map<std::string, std::map<std::string, const ListedImage*>> series;
  for (const ListedImage& image : dataset.images) {
    if (image.pose.name < "ba" || image.pose.name > "bi") continue;
    const ListedImage*& chosen = series[image.subject][image.pose.name];
    if (chosen == nullptr || chosen->attributes.contains("variant")) chosen = &image;
  }
  if (series.empty()) {
    dataset.notes.emplace_back(
        "feret/lucey-chen was not made: it needs the b-series, which is in "
        "the gray release only (dvd2/gray_feret_cd1 and gray_feret_cd2)");
    return;
  }
  if (series.size() != b_series_subjects) {
    dataset.notes.push_back(fmt::format("feret/lucey-chen has {} subjects; the b-series has {}",
                                        series.size(), b_series_subjects));
  }

  evaluation::People people;
  for (const auto& [subject, poses] : series) {
    for (std::string pose = "ba"; pose <= "bi"; ++pose[1]) {
      const auto found = poses.find(pose);
      evaluation::SubjectImages& images = people[subject];
      (pose == "ba" ? images.gallery : images.probes)
          .push_back(found != poses.end() ? found->second->name : subject + pose + '*');
    }
  }
  Protocol protocol{.name = "feret/lucey-chen", .may_lack_images = true};
  evaluation::add_folds(protocol, people, 2, false, seed);
  dataset.protocols.push_back(std::move(protocol));
}

}  // namespace

std::optional<FeretName> parse_feret_name(const std::filesystem::path& file) {
  static const Regex gray(R"((\d{5})([a-z]{2})-?[01]{3}([a-z]?)_(\d{6}))");
  static const Regex colour(R"((\d{5})_(\d{6})_([a-z]{2})(?:_([a-z]))?)");
  const std::string name = lower_case(file.filename().string());
  const std::string stem = name.substr(0, name.find('.'));
  const auto named = [&](const std::vector<std::string>& parts, int pose, int date,
                         bool is_colour) {
    const std::string& day = parts[date];
    return FeretName{
        .image = "feret/" + stem,
        .subject = "feret/" + parts[0],
        .pose = parts[pose],
        .variant = parts[pose + 1],
        .date = fmt::format("19{}-{}-{}", day.substr(0, 2), day.substr(2, 2), day.substr(4)),
        .colour = is_colour};
  };
  if (const auto parts = gray.match(stem)) return named(*parts, 1, 3, false);
  if (const auto parts = colour.match(stem)) return named(*parts, 2, 1, true);
  return std::nullopt;
}

Dataset read_feret(const std::filesystem::path& root, const FeretOptions& options) {
  Tree tree = walk(root);
  std::vector<File>& files = tree.files;
  const auto is_colour_photo = [](const File& file, bool reduced) {
    const auto name =
        file.is_photo() && is_reduced(file) == reduced ? parse_feret_name(file.path) : std::nullopt;
    return name && name->colour;
  };
  if (std::ranges::any_of(files, [&](const File& file) { return is_colour_photo(file, false); })) {
    std::erase_if(files, [&](const File& file) { return is_colour_photo(file, true); });
  }
  Dataset dataset = collect_photos(tree, "named like FERET's 00042fa010_940128 or 00042_940128_fa",
                                   recognise_feret);

  std::vector<File> lists = list_files(options.lists);
  std::ranges::copy_if(files, std::back_inserter(lists), [&](const File& file) {
    return options.lists.empty() || is_feret_map(file) || is_feret_training_list(file);
  });
  add_feret_map(dataset, lists);

  const std::vector<File> own = list_files(options.landmarks.roots);
  add_feret_truths(dataset, own);
  add_point_files(dataset, files, options.landmarks);
  add_feret_truths(dataset, files);
  require_landmarks_used(dataset, options.landmarks);

  std::vector<std::string> without_points;
  for (ListedImage& image : dataset.images) {
    if (is_reduced({image.file})) image.landmarks.clear();  // they are for the full size
    if (image.landmarks.empty()) without_points.push_back(image.name);
  }
  note(dataset.notes, "images that come without landmarks, and so rely on the detector",
       without_points);

  add_lucey_chen(dataset, options.seed);
  add_feret_partitions(dataset, lists);
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
