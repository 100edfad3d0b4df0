// Every face of every photo below a folder. Each batch is committed, so a run that is killed
// resumes; and a file whose path, size and time are as they were is not read again.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/formats/tree.h"
#include "store/people/collection.h"

namespace face::loader {

struct PhotoFolder {
  // Throws Error if there is no photo.
  explicit PhotoFolder(const std::filesystem::path& root);

  std::vector<File> photos;
  Notes notes;
};

struct CollectionSummary {
  size_t searched = 0;
  size_t known = 0;  // photos that an earlier run searched, or copies of them
  size_t without_face = 0;
  size_t faces = 0;
  size_t too_small = 0;
  std::vector<std::string> forgotten;  // photos that someone was erased from
  std::vector<std::string> faults;     // messages that name the file
};

CollectionSummary import_photos(store::Session& session, const PhotoFolder& folder,
                                const store::Collecting& collecting);

}  // namespace face::loader
