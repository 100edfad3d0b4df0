#include "loader/formats/points.h"

#include <algorithm>
#include <cmath>

#include "loader/formats/pattern.h"
#include "store/images/landmarks.h"
#include "support/files.h"
#include "support/unicode.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

using Points = std::vector<vision::Point>;

// The first and last index of the points whose mean is each of vision::standard_landmarks in turn.
using Range = std::pair<size_t, size_t>;
using Scheme = std::vector<Range>;
constexpr Range unmarked = {1, 0};

const Scheme ibug = {{36, 41}, {42, 47}, {30, 30}, {48, 48}, {54, 54}};
const Scheme xm2vts = {{31, 31}, {36, 36}, {67, 67}};

const std::map<size_t, Scheme> schemes_by_count = {
    {2, {{0, 0}, {1, 1}}},
    {3, {{0, 0}, {1, 1}, {2, 2}}},
    {5, {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}}},
    {8, {{0, 0}, {1, 1}, {2, 2}}},                             // Idiap's, for Multi-PIE
    {16, {{0, 0}, {1, 1}, {6, 6}}},                            // likewise
    {20, {{0, 0}, {1, 1}, {14, 14}, {2, 2}, {3, 3}}},          // BioID
    {58, {{21, 28}, {13, 20}, unmarked, {39, 39}, {43, 43}}},  // IMM outlines only the nose's base
};

Scheme parse_scheme(const std::string& text) {
  const std::string range = R"((\d{1,4})(?:-(\d{1,4}))?)";
  const auto parts = Regex(fmt::format("{0}, *{0}(?:, *{0}(?:, *{0}, *{0})?)?", range)).match(text);
  Scheme scheme;
  for (size_t i = 0; parts && i < parts->size() && !(*parts)[i].empty(); i += 2) {
    const size_t first = std::stoul((*parts)[i]);
    const size_t last = (*parts)[i + 1].empty() ? first : std::stoul((*parts)[i + 1]);
    scheme.emplace_back(std::min(first, last), std::max(first, last));
  }
  if (scheme.empty()) {
    throw Error(
        "--points is {}; expected the indexes of both eyes, the nose tip and perhaps the mouth's "
        "corners, as in 36-41,42-47,30,48,54",
        quote(text));
  }
  return scheme;
}

vision::Landmarks pick(const Points& points, const Scheme& scheme) {
  vision::Landmarks landmarks;
  for (size_t i = 0; i < scheme.size(); ++i) {
    if (scheme[i] == unmarked) continue;
    const auto [first, last] = scheme[i];
    vision::Point sum;
    for (size_t k = first; k <= last; ++k) sum = {sum.x + points[k].x, sum.y + points[k].y};
    const auto count = static_cast<double>(last - first + 1);
    landmarks[std::string(vision::standard_landmarks[i])] = {sum.x / count, sum.y / count};
  }
  return landmarks;
}

// Level eyes in the right order, with the nose below. Read in the wrong order of 68, one eye lands
// on the nose, or the nose on an eye.
bool looks_like_face(const vision::Landmarks& face) {
  const vision::Point left = face.at("left_eye"), right = face.at("right_eye");
  const double width = right.x - left.x;
  return std::abs(right.y - left.y) < 0.6 * width &&
         face.at("nose_tip").y > std::max(left.y, right.y);
}

const Scheme* guess_scheme(const Points& points, Usual68 usual) {
  if (points.size() != 68) {
    const auto known = schemes_by_count.find(points.size());
    return known == schemes_by_count.end() ? nullptr : &known->second;
  }
  const bool fits_ibug = looks_like_face(pick(points, ibug));
  const bool decided = fits_ibug != looks_like_face(pick(points, xm2vts));
  return (decided ? fits_ibug : usual == Usual68::ibug) ? &ibug : &xm2vts;
}

// `count` rows, with x in cell `x_cell` and y in the next.
Points read_rows(Rows& rows, double count, size_t x_cell) {
  Points points;
  while (static_cast<double>(points.size()) < count) {
    if (!rows.next() || rows[0] == "}")
      rows.fail("found {} points, but {} are announced", points.size(), count);
    points.push_back({rows.finite(x_cell), rows.finite(x_cell + 1)});
  }
  return points;
}

Points read_pts(Rows& rows) {
  std::optional<double> count;
  while (rows.next() && rows[0] != "{") {
    const std::string_view last = rows.cells().back();
    if (lower_case(rows[0]).starts_with("n_points"))
      count = parse_number(last.substr(last.find(':') + 1));
  }
  if (!count) rows.fail("expected n_points, and then the points between {{ and }}");
  Points points = read_rows(rows, *count, 0);
  if (rows.next() && rows[0] != "}") rows.fail("found more than the {} points announced", *count);
  return points;
}

// Its coordinates are fractions of the photo's size.
Points read_asf(Rows& rows, const std::filesystem::path& photo_file) {
  if (!rows.next()) rows.fail("expected the number of points");
  Points points = read_rows(rows, rows.finite(0), 2);
  try {
    const vision::Pixels photo = vision::decode(read_file(photo_file), vision::Channels::grey);
    for (vision::Point& point : points) point = {point.x * photo.width, point.y * photo.height};
    return points;
  } catch (const Error&) {
    return {};  // the writer reports the photo
  }
}

// Both eyes on one line, or a count and then the points.
Points read_pos(Rows& rows) {
  if (!rows.next()) return {};
  if (rows.size() == 1) return read_rows(rows, rows.finite(0), 0);
  if (rows.size() != 4) rows.fail("found {} cells; expected x and y of both eyes", rows.size());
  return {{rows.finite(0), rows.finite(1)}, {rows.finite(2), rows.finite(3)}};
}

Points read_points(const File& file, const std::filesystem::path& photo) {
  Rows rows(file.path);
  if (file.extension == ".pts") return read_pts(rows);
  return file.extension == ".asf" ? read_asf(rows, photo) : read_pos(rows);
}

// These points have places and no names, and sources differ on which side comes first.
void order_sides(vision::Landmarks& landmarks) {
  for (const std::string part : {"eye", "mouth"}) {
    if (store::sides_are_swapped(landmarks, part))
      std::swap(landmarks.at("left_" + part), landmarks.at("right_" + part));
  }
}

// Letter case does not count. A stem such as 042_3_2 says whose photo it is, wherever the file
// lies, and so does BioID_0000 in one folder of all landmarks. One such as 05_11 needs its folders.
class PointFiles {
 public:
  PointFiles(std::span<const File> files, const Dataset& dataset) {
    for (const File& file : files) {
      if (file.is_photo()) photos_[file.path] = &file;
      if (!file.holds_points()) continue;
      by_path_[name_likeness(file.bare_path())].push_back(&file);
      by_stem_[name_likeness(file.stem)].push_back(&file);
      folders_[file.extension].insert(file.path.parent_path());
    }
    for (const ListedImage& image : dataset.images)
      ++stem_uses_[name_likeness(photos_.at(image.file)->stem)];
  }

  std::vector<const File*> of(const ListedImage& image) {
    constexpr size_t shortest_telling_stem = 4;
    const File& photo = *photos_.at(image.file);
    const std::string stem = name_likeness(photo.stem);
    const bool names_subject =
        stem.starts_with(name_likeness(image.subject.substr(image.subject.rfind('/') + 1)));
    std::vector<const File*> found = by_stem_[stem];
    const std::vector<const File*>& beside = by_path_[name_likeness(photo.bare_path())];
    if (stem_uses_[stem] > 1) found = beside;
    std::erase_if(found, [&](const File* file) {
      const bool is_flat =
          folders_[file->extension].size() == 1 && stem.size() >= shortest_telling_stem;
      return !names_subject && !is_flat && !std::ranges::contains(beside, file);
    });
    if (!photo.extension.empty())  // as 1.jpg.pts
      found.append_range(by_path_[name_likeness(photo.relative)]);
    return found;
  }

 private:
  std::map<std::filesystem::path, const File*> photos_;
  std::map<std::string, std::vector<const File*>> by_path_, by_stem_;
  std::map<std::string, std::set<std::filesystem::path>> folders_;  // by extension
  std::map<std::string, int> stem_uses_;
};

}  // namespace

void add_point_files(Dataset& dataset, std::span<const File> tree, const LandmarkOptions& options,
                     Usual68 usual) {
  const Scheme chosen = options.points.empty() ? Scheme() : parse_scheme(options.points);
  const std::vector<File> files = with_landmark_files(tree, options);
  PointFiles point_files(files, dataset);
  std::vector<std::string> unknown;
  for (ListedImage& image : dataset.images) {
    for (const File* file : point_files.of(image)) {
      dataset.files_read.insert(file->path);
      const Points all = read_points(*file, image.file);
      if (all.empty()) continue;
      const Scheme* scheme = chosen.empty() ? guess_scheme(all, usual) : &chosen;
      if (scheme == nullptr) {
        unknown.push_back(fmt::format("{} has {}", file->relative, all.size()));
        continue;
      }
      for (const auto& [first, last] : *scheme) {
        if (last < all.size()) continue;
        throw Error("{}: --points asks for point {}, but they end at {}", file->path.string(), last,
                    all.size() - 1);
      }
      vision::Landmarks landmarks = pick(all, *scheme);
      order_sides(landmarks);
      image.landmarks.merge(landmarks);
    }
  }
  note(dataset.notes,
       "landmark files not used, as their number of points is of no known scheme; say which "
       "are the eyes and nose with --points",
       unknown);
  std::vector<std::string> strays;
  for (const File& file : files) {
    if (file.holds_points() && !dataset.files_read.contains(file.path))
      strays.push_back(file.relative);
  }
  note(dataset.notes, "landmark files not used, as they are named like no photo", strays);
}

void require_landmarks_used(const Dataset& dataset, const LandmarkOptions& options) {
  for (const std::filesystem::path& root : options.roots) {
    const std::vector<File> files = list_files(root);
    const auto is_used = [&](const File& file) { return dataset.files_read.contains(file.path); };
    if (std::ranges::any_of(files, is_used)) continue;
    throw Error(
        "--landmarks {} has the landmarks of none of these photos; expected .pts, .asf, .pos or "
        ".eye "
        "files that are named like them, or the database's own lists. For another table of "
        "landmarks, use `import manifest`",
        quote(root.string()));
  }
}

vision::Landmarks read_named_points(Rows& rows, size_t first,
                                    const std::vector<std::string>& names) {
  const size_t numbers = rows.size() - std::min(first, rows.size());
  if (numbers < 4 || numbers % 2 != 0 || numbers > 2 * names.size()) {
    rows.fail("found {} coordinates; expected x and y of both eyes{}", numbers,
              names.size() > 2 ? ", and then perhaps of the nose and mouth" : "");
  }
  vision::Landmarks landmarks;
  for (size_t i = 0; i < numbers / 2; ++i) {
    landmarks[names[i]] = {rows.finite(first + 2 * i), rows.finite(first + 2 * i + 1)};
  }
  return landmarks;
}

std::vector<File> with_landmark_files(std::span<const File> tree, const LandmarkOptions& options) {
  std::vector<File> files = list_files(options.roots);
  files.append_range(tree);
  return files;
}

}  // namespace face::loader
