// Enrolling a batch of images, with what the user should then hear about them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/people/likeness.h"

namespace face::store {

struct Enrolment {
  size_t images = 0;
  std::map<std::string, std::vector<std::string>> poor_references;  // images' names, by their flaw
  std::vector<Duplicate> look_alikes;  // of people who are new to the gallery
};

// Enrols those that have a face, and stores their templates. Without one obvious model, nothing is
// judged, and the first search stores the templates. Use it inside a transaction.
Enrolment enrol_images(Session& session, const std::string& gallery, std::vector<int64_t> ids,
                       const std::optional<std::string>& model_name);

}  // namespace face::store
