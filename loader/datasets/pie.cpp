// PIE's folders and cameras, PyVision's eye files, and the protocol of Kim & Kittler.
#include "loader/datasets/pie.h"

#include <algorithm>
#include <set>

#include "evaluation/split.h"
#include "loader/formats/pattern.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// Measured, not nominal, angles. A camera above the head sees a face that looks down.
const std::map<int, vision::Angles> cameras = {
    {22, {62, 0}},  {2, {44, 0}},     {25, {44, -11}}, {37, {31, 0}},  {5, {16, 0}},
    {7, {0, 13}},   {27, {0, 0}},     {9, {0, -13}},   {29, {-17, 0}}, {11, {-32, 0}},
    {14, {-46, 0}}, {31, {-47, -11}}, {34, {-66, 0}}};

// 04012/expression/N_W_27, or 04012/illum/05_11: only the folders say who it is.
std::optional<ListedImage> recognise_pie(const File& file) {
  static const Regex subject_id(R"(04\d{3})");
  static const Regex expression(R"(([nsb])_([wg])_(\d\d))");
  static const Regex series(R"((\d\d)_(\d\d))");
  const std::string subject = file.folder(2), set = file.folder(), stem = lower_case(file.stem);
  if (!subject_id.match(subject)) return recognise_multipie(file);

  ListedImage image{
      {.name = fmt::format("pie/{}/{}/{}", subject, set, stem), .subject = "pie/" + subject},
      {{"set", set}}};
  std::optional<vision::Pose> pose;
  if (const auto parts = expression.match(stem)) {
    pose = pie_camera(std::stoi((*parts)[2]));
    image.attributes["expression"] = (*parts)[0] == "n"   ? "neutral"
                                     : (*parts)[0] == "s" ? "smile"
                                                          : "blink";
    image.attributes["glasses"] = (*parts)[1] == "g" ? "Yes" : "No";
  } else if (const auto numbers = series.match(stem)) {
    pose = pie_camera(std::stoi((*numbers)[0]));
    image.attributes[set == "talking" ? "frame" : "flash"] = int64_t{std::stoi((*numbers)[1])};
  }
  if (!pose) return std::nullopt;
  image.pose = *pose;
  return image;
}

// People kept still while the flashes fired, so one pair of eyes serves all of a
// camera's images. The eyes are keyed by what those images' names start with: pie/04012/illum/05.
void read_eye_file(const File& file, std::map<std::string, vision::Landmarks>& eyes) {
  static const Regex name(R"(pie_(illum|lights)_(?:coords|c(\d\d)))");
  const auto parts = name.match(lower_case(file.stem));
  if (!parts) return;
  const bool one_camera = !(*parts)[1].empty();
  const size_t first = one_camera ? 1 : 3;
  Rows rows(file.path);
  if (!rows.find_data(
          [&](const Rows& row) { return row.size() == first + 4 && parse_number(row[first]); })) {
    throw Error("{}: expected rows of {}, and x and y of both eyes", file.path.string(),
                one_camera ? "a subject" : "a period, a subject, a camera");
  }
  while (rows.next()) {
    // Padded again, since a spreadsheet drops the zeros.
    eyes.emplace(fmt::format("pie/{:0>5}/{}/{:0>2}", rows[one_camera ? 0 : 1], (*parts)[0],
                             one_camera ? std::string_view((*parts)[1]) : rows[2]),
                 read_named_points(rows, first, {"left_eye", "right_eye"}));
  }
}

void add_eye_files(Dataset& dataset, std::span<const File> files) {
  for (const File& file : files) {
    std::map<std::string, vision::Landmarks> eyes;
    read_eye_file(file, eyes);
    if (eyes.empty()) continue;
    for (ListedImage& image : dataset.images) {
      const auto found = eyes.find(image.name.substr(0, image.name.rfind('_')));
      if (found == eyes.end()) continue;
      image.landmarks.insert_range(found->second);
      dataset.files_read.insert(file.path);
    }
  }
}

evaluation::SubjectImages kim_kittler_images(const std::string& subject,
                                             const PieOptions& options) {
  evaluation::SubjectImages images;
  for (const int camera : options.cameras) {
    for (const int flash : options.flashes) {
      (images.gallery.empty() ? images.gallery : images.probes)
          .push_back(fmt::format("{}/{}/{:02}_{:02}", subject, options.set, camera, flash));
    }
  }
  return images;
}

// Section 3.2 of the paper: half of the people train; of the others, one frontal image is the
// gallery.
void add_kim_kittler(Dataset& dataset, const PieOptions& options) {
  std::set<std::string> names, subjects;
  for (const ListedImage& image : dataset.images) {
    names.insert(image.name);
    if (image.name.starts_with("pie/")) subjects.insert(image.subject);
  }
  if (subjects.empty()) return;

  evaluation::People people;
  std::vector<std::string> lacking;
  for (const std::string& subject : subjects) {
    const evaluation::SubjectImages images = kim_kittler_images(subject, options);
    std::vector<std::string> all = images.probes;
    all.push_back(images.gallery.front());
    const auto absent =
        std::ranges::find_if(all, [&](const auto& name) { return !names.contains(name); });
    if (absent == all.end()) {
      people[subject] = images;
    } else {
      lacking.push_back("no " + *absent);
    }
  }
  note(dataset.notes, "subjects left out of pie/kim-kittler (see --set, --cameras and --flashes)",
       lacking);

  const std::vector<evaluation::Share> halves = evaluation::deal(people, {1, 1}, options.seed);
  Protocol protocol{.name = "pie/kim-kittler", .may_lack_images = true};
  evaluation::add_world(protocol, only_fold, halves[0]);
  evaluation::add_tested(protocol, only_fold, "eval", halves[1]);
  dataset.protocols.push_back(std::move(protocol));
}

void check(const PieOptions& options) {
  for (const int camera : options.cameras) {
    if (!pie_camera(camera)) {
      throw Error("PIE has no camera {}; expected 2, 5, 7, 9, 11, 14, 22, 25, 27, 29, 31, 34 or 37",
                  camera);
    }
  }
  for (const std::vector<int>& numbers : {options.cameras, options.flashes}) {
    if (numbers.empty() || std::set(numbers.begin(), numbers.end()).size() < numbers.size()) {
      throw Error("--cameras and --flashes each need one number or more, without repeats");
    }
  }
}

}  // namespace

std::optional<vision::Pose> pie_camera(int camera) {
  if (!cameras.contains(camera)) return std::nullopt;
  return vision::Pose{fmt::format("c{:02}", camera), cameras.at(camera)};
}

Dataset read_pie(const std::filesystem::path& root, const PieOptions& options) {
  check(options);
  const Tree tree = walk(root);
  const std::vector<File>& files = tree.files;
  Dataset dataset;
  if (std::ranges::any_of(files, &File::is_photo) || std::ranges::none_of(files, is_pie_crops)) {
    dataset = collect_photos(
        tree, "named like PIE's 04012/illum/05_11 or Multi-PIE's 042_02_01_051_07", recognise_pie);
  }
  add_point_files(dataset, files, options.landmarks);
  add_eye_files(dataset, with_landmark_files(files, options.landmarks));
  require_landmarks_used(dataset, options.landmarks);
  add_multipie_subjects(dataset, files);
  add_kim_kittler(dataset, options);
  for (const File& file : files) {
    if (is_pie_crops(file)) add_pie_crops(dataset, file, options.pixel_order);
  }
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
