// FERET's ground truths: name=value files, XML, and CSU's table of coordinates.
#include <algorithm>

#include "loader/datasets/feret.h"
#include "loader/formats/xml.h"
#include "loader/text/text.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// NIST names the eyes as the subject would: the right one is on the image's left.
const std::map<std::string_view, std::string> landmark_keys = {
    {"right_eye_coords", "left_eye"},
    {"right_eye_coordinates", "left_eye"},
    {"RightEye", "left_eye"},
    {"left_eye_coords", "right_eye"},
    {"left_eye_coordinates", "right_eye"},
    {"LeftEye", "right_eye"},
    {"nose_tip_coords", "nose_tip"},
    {"nose_coordinates", "nose_tip"},
    {"Nose", "nose_tip"},
    {"mouth_center_coords", "mouth"},
    {"mouth_coordinates", "mouth"},
    {"Mouth", "mouth"}};

bool is_kept(std::string_view key) {
  return key == "glasses" || key == "beard" || key == "mustache" || key == "gender" ||
         key == "yob" || key == "race";
}

void add_attribute(Attributes& attributes, const std::string& key, std::string_view value) {
  if (is_kept(key) && !value.empty()) attributes.emplace(key, to_attribute(value));
}

// A point that was not marked is left out, left empty, or put outside the image.
void add_point(vision::Landmarks& landmarks, const std::string& name, std::string_view x,
               std::string_view y, std::string_view where) {
  if (is_missing(x) && is_missing(y)) return;
  const auto column = parse_number(x);
  const auto row = parse_number(y);
  if (!column || !row)
    throw Error("{}: a point is at {}, {}; expected two numbers", where, quote(x), quote(y));
  if (*column > 0 && *row > 0) landmarks.emplace(name, vision::Point{*column, *row});
}

class Truths {
 public:
  explicit Truths(Dataset& dataset) : files_read_(dataset.files_read) {
    for (ListedImage& image : dataset.images) {
      images_[image.name] = &image;
      subjects_[image.subject] = &dataset.subjects[image.subject];
    }
  }

  void read(const File& file) {
    ListedImage* const owner = image(file.path);
    if (file.extension == ".gnd" || file.extension == ".txt") {
      if (owner != nullptr) return read_name_values(file, owner->attributes, owner->landmarks);
      vision::Landmarks none;
      if (Attributes* person = subject(file.stem)) return read_name_values(file, *person, none);
    }
    const std::string stem = lower_case(file.stem);
    if (file.extension == ".xml") {
      if (owner != nullptr || subject(stem) != nullptr || stem == "recordings" ||
          stem == "subjects") {
        read_elements(file, owner);
      }
    } else if (stem.starts_with("coords")) {
      read_coordinates(file);
    }
  }

 private:
  ListedImage* image(const std::filesystem::path& file) const {
    const auto name = parse_feret_name(file);
    return name && images_.contains(name->image) ? images_.at(name->image) : nullptr;
  }

  // By 00042 or cfrS00042.
  Attributes* subject(std::string_view id) const {
    const auto found = subjects_.find(prefixed("feret", id.substr(id.starts_with("cfrS") ? 4 : 0)));
    return found == subjects_.end() ? nullptr : found->second;
  }

  void read_name_values(const File& file, Attributes& attributes,
                        vision::Landmarks& landmarks) const {
    files_read_.insert(file.path);
    for (Rows rows(file.path, Delimiter::equals); rows.next();) {
      const std::string key = lower_case(rows[0]);
      const std::string_view value = rows.size() > 1 ? rows[1] : "";
      add_attribute(attributes, key, value);
      if (const auto point = landmark_keys.find(key); point != landmark_keys.end()) {
        const size_t gap = std::min(value.find_first_of(" \t"), value.size());
        add_point(landmarks, point->second, value.substr(0, gap), trim(value.substr(gap)),
                  rows.where());
      }
    }
  }

  void read_elements(const File& file, ListedImage* owner) const {
    const pugi::xml_document document = read_xml(file.path);
    for (const pugi::xpath_node& recording :
         document.select_nodes("/Recordings/Recording | /Recording")) {
      ListedImage* target =
          owner != nullptr ? owner
                           : image(recording.node().child("URL").attribute("relative").value());
      if (target == nullptr) continue;
      files_read_.insert(file.path);
      for (const pugi::xml_node fact :
           recording.node().first_element_by_path("Subject/Application/Face")) {
        for (const pugi::xml_attribute item : fact.attributes())
          add_attribute(target->attributes, item.name(), item.value());
        if (const auto point = landmark_keys.find(fact.name()); point != landmark_keys.end()) {
          add_point(target->landmarks, point->second, fact.attribute("x").value(),
                    fact.attribute("y").value(), file.path.string());
        }
      }
    }
    for (const pugi::xpath_node& person : document.select_nodes("/Subjects/Subject | /Subject")) {
      Attributes* attributes = subject(person.node().attribute("id").value());
      if (attributes == nullptr) continue;
      files_read_.insert(file.path);
      for (const pugi::xml_node fact : person.node()) {
        add_attribute(*attributes, lower_case(fact.name()), fact.attribute("value").value());
      }
    }
  }

  // Here the eye on the image's left comes first.
  void read_coordinates(const File& file) const {
    for (Rows rows(file.path); rows.next();) {
      if (ListedImage* target = image(rows[0])) {
        files_read_.insert(file.path);
        target->landmarks.merge(
            read_named_points(rows, 1, {"left_eye", "right_eye", "nose_tip", "mouth"}));
      }
    }
  }

  std::set<std::filesystem::path>& files_read_;
  std::map<std::string, ListedImage*> images_;
  std::map<std::string, Attributes*> subjects_;
};

}  // namespace

void add_feret_truths(Dataset& dataset, std::span<const File> files) {
  Truths truths(dataset);
  for (const File& file : files) {
    if (!file.is_photo()) truths.read(file);
  }
}

}  // namespace face::loader
