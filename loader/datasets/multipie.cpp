// Multi-PIE's file names, and its list of subjects.
#include <set>

#include "loader/datasets/pie.h"
#include "loader/formats/pattern.h"

namespace face::loader {
namespace {

// The cameras at head height. 08_1 and 19_1 look from above, at angles that are not published.
const std::map<std::string_view, double> multipie_yaws = {
    {"11_0", -90}, {"12_0", -75}, {"09_0", -60}, {"08_0", -45}, {"13_0", -30},
    {"14_0", -15}, {"05_1", 0},   {"05_0", 15},  {"04_1", 30},  {"19_0", 45},
    {"20_0", 60},  {"01_0", 75},  {"24_0", 90}};

// By session and recording. The other recordings are neutral.
const std::map<std::pair<int, int>, const char*> expressions = {
    {{1, 2}, "smile"}, {{2, 2}, "surprise"}, {{2, 3}, "squint"},
    {{3, 2}, "smile"}, {{3, 3}, "disgust"},  {{4, 3}, "scream"}};

}  // namespace

std::optional<ListedImage> recognise_multipie(const File& file) {
  static const Regex name(R"((\d{3})_(0[1-4])_(0[1-3])_(\d\d)(\d)_(\d\d))");
  const auto parts = name.match(file.stem);
  if (!parts) return std::nullopt;
  const auto number = [&](size_t part) { return int64_t{std::stoi((*parts)[part])}; };
  const std::string camera = (*parts)[3] + '_' + (*parts)[4];
  const auto expression = expressions.find({number(1), number(2)});
  ListedImage image{
      {.name = "multipie/" + file.stem, .subject = "multipie/" + (*parts)[0], .pose = {camera}},
      {{"session", number(1)},
       {"recording", number(2)},
       {"flash", number(5)},
       {"expression", expression == expressions.end() ? "neutral" : expression->second}}};
  if (multipie_yaws.contains(camera)) image.pose.angles = {multipie_yaws.at(camera), 0};
  return image;
}

void add_multipie_subjects(Dataset& dataset, std::span<const File> files) {
  std::set<std::string_view> present;
  for (const ListedImage& image : dataset.images) present.insert(image.subject);
  for (const File& file : files) {
    if (file.path.filename() != "subject_list.txt") continue;
    dataset.files_read.insert(file.path);
    for (Rows rows(file.path); rows.next();) {
      const std::string subject = fmt::format("multipie/{:0>3}", rows[0]);
      if (!present.contains(subject)) continue;
      dataset.subjects[subject] = {{"yob", to_attribute(rows.filled(1))},
                                   {"gender", std::string(rows.filled(2))}};
    }
  }
}

}  // namespace face::loader
