// What every reader yields and the writer stores: plain records that know nothing of the database.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "evaluation/protocol.h"
#include "loader/notes.h"
#include "support/bytes.h"
#include "vision/image.h"

namespace face::loader {

using Attribute = std::variant<int64_t, double, std::string>;
using Attributes = std::map<std::string, Attribute>;

// An image as a reader lists it. What it lacks of its pose and landmarks is estimated.
struct ListedImage : vision::Image {
  Attributes attributes;
  // The photo is a file, or else `render` makes it: on any thread, and the same bytes each time.
  std::filesystem::path file;
  std::function<Bytes()> render;
  std::optional<int> face;  // which of several faces: 1 is the largest
  bool centred = false;     // of several faces, the one in the middle is meant
  std::string origin;       // the row that lists it, if any: "manifest.csv:12"
};

using evaluation::ListedTemplate;
using evaluation::Members;
using evaluation::only_fold;
using evaluation::Pairs;
using evaluation::Protocol;
using evaluation::TemplatePair;
using evaluation::TemplateSet;

// What a list says of two images, by name. Their subjects must bear it out.
struct ClaimedPair {
  std::string gallery;
  std::string probe;
  bool genuine = false;
  std::string origin;
};

struct Dataset {
  std::vector<ListedImage> images;
  std::map<std::string, Attributes> subjects;  // only those with attributes need be here
  std::vector<Protocol> protocols;
  std::vector<ClaimedPair> claims;
  bool names_loosely = false;  // the protocols' names need not be exact: see Catalogue
  std::set<std::filesystem::path> files_read;  // besides photos: their landmarks, and lists
  Notes notes;
};

// "feret/00042", or the name alone if `dataset` is empty.
std::string prefixed(std::string_view dataset, std::string_view name);

// A number if `text` is one that loses nothing by being stored so. 007 and 12E3 stay text.
Attribute to_attribute(std::string_view text);

}  // namespace face::loader
