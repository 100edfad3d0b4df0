// Compares a dataset's images with the database, to find what is left to do and what is wrong.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "loader/records.h"
#include "loader/writer/faults.h"
#include "store/images/intake.h"

namespace face::loader {

struct ImageStep {
  enum class Action {
    none,
    add,
    relabel,    // its subject or attributes change, or it gains a vector
    reanalyse,  // so may those, and its landmarks or pose do
    skip,       // unreadable
  };

  const ListedImage* record = nullptr;
  Action action = Action::add;

  store::Arrival wanted;     // the record, merged with what is stored; without the photo
  std::string fault;         // why the photo cannot be read
  std::string fingerprint;   // of the photo, once it is read
  int64_t replaces = 0;      // the image that has its name, and another photo or vector
  bool adds_vector = false;  // to the stored image
  bool has_several_faces = false;
  bool needs_libheif = false;

  int64_t id() const { return wanted.image.id; }
  bool decodes() const { return action == Action::add || action == Action::reanalyse; }

  // The photo, or else nothing and a `fault`. Thread-safe.
  Bytes read();
};

struct ImagePlan {
  std::map<std::string, vision::Angles> poses;  // those that are new, or get other angles
  std::vector<ImageStep> steps;                 // one per image, in order
  std::vector<std::string> kept;                // names under which another photo or vector stays
};

// Reads the photos that are already stored, but decodes none.
ImagePlan plan_images(store::Session& session, const Dataset& dataset, const WriteOptions& options,
                      Faults& faults);

// "manifest.csv:12: images/ada.jpg"
std::string describe(const ListedImage& record);

}  // namespace face::loader
