#include "loader/writer/repeats.h"

#include <algorithm>
#include <cmath>

#include "support/unicode.h"

namespace face::loader {
namespace {

// A group photo is stored once for each face, and those are no repeats.
bool may_be_one_face(const vision::Landmarks& a, const vision::Landmarks& b) {
  if (!vision::has_face(a) || !vision::has_face(b)) return true;
  const auto distance = [](vision::Point p, vision::Point q) {
    return std::hypot(p.x - q.x, p.y - q.y);
  };
  return distance(a.at("nose_tip"), b.at("nose_tip")) <=
         distance(a.at("nose_tip"), a.at("left_eye"));
}

// The images of one photo: those that are stored, then those of a dry run.
std::vector<store::Image> images_with(store::Database& database, const std::string& fingerprint,
                                      std::span<const ImageStep* const> steps) {
  const std::vector<int64_t> ids = database.integers(
      "SELECT image_id FROM main.face_files JOIN main.face_regions ON file_id = id"
      " WHERE fingerprint = ?1 ORDER BY 1",
      fingerprint);
  std::vector<store::Image> images;
  for (const ImageStep* step : steps) {
    if (step->id() == 0) images.push_back(step->wanted.image);
  }
  if (ids.size() + images.size() < 2) return {};
  for (const int64_t id : ids) images.push_back(store::read_image(database, id));
  std::erase_if(images, [](const store::Image& image) { return image.subject.empty(); });
  return images;
}

void note_photos(store::Database& database, std::span<const ImageStep> steps, Notes& notes) {
  std::map<std::string, std::vector<const ImageStep*>> by_photo;
  for (const ImageStep& step : steps) {
    if (step.action != ImageStep::Action::skip && !step.fingerprint.empty())
      by_photo[step.fingerprint].push_back(&step);
  }
  std::vector<std::string> misfiled, copies;
  for (const auto& [fingerprint, own] : by_photo) {
    const std::vector<store::Image> images = images_with(database, fingerprint, own);
    for (const store::Image& image : images) {
      const store::Image& first = *std::ranges::find_if(images, [&](const store::Image& other) {
        return may_be_one_face(other.landmarks, image.landmarks);
      });
      if (&first == &image) continue;
      (first.subject == image.subject ? copies : misfiled)
          .push_back(fmt::format("{} is {}", image.name, first.name));
    }
  }
  std::ranges::sort(misfiled);
  std::ranges::sort(copies);
  note(notes, "identical photos under different subjects, of whom one is wrong", misfiled);
  note(notes, "identical photos of one subject, which flatter any trial between them", copies);
}

void note_subjects(store::Database& database, std::span<const ImageStep> steps, Notes& notes) {
  std::set<std::string> names;
  for (const ImageStep& step : steps) names.insert(step.wanted.image.subject);
  std::set<std::string> likenesses;
  for (const std::string& name : names) likenesses.insert(name_likeness(name));
  // A name that has no images is one that was merged away, or that only scores have.
  for (auto rows = database.query("SELECT DISTINCT subject FROM main.face_images"); rows.step();) {
    if (likenesses.contains(name_likeness(rows.text(0)))) names.insert(rows.string(0));
  }
  note_spellings(notes, names);
}

}  // namespace

void note_repeats(Notes& notes, store::Database& database, std::span<const ImageStep> steps) {
  if (steps.empty()) return;
  note_subjects(database, steps, notes);
  note_photos(database, steps, notes);
}

}  // namespace face::loader
