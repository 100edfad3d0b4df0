// Stores a file of vectors under one source, wholly or not at all.
#pragma once

#include <string>
#include <vector>

#include "loader/vectors/vector_list.h"
#include "loader/writer.h"

namespace face::loader {

struct VectorImport {
  VectorFile files;
  std::string source;
  std::string dataset;    // a prefix for the names of images and subjects
  std::string pattern;    // where a name holds its subject; empty: in its first folder
  bool attaches = false;  // every name is a stored image's, if only loosely
};

struct VectorSummary {
  size_t vectors = 0;
  size_t dimensions = 0;
  size_t added = 0;  // as new images
  size_t attached = 0;
  size_t unchanged = 0;
  size_t skipped = 0;
  Notes notes;
};

// With `skip_bad`, an image whose vector is zero or not finite gets none, and so fails to acquire.
VectorSummary import_vectors(store::Session& session, const VectorImport& request,
                             const WriteOptions& options);

}  // namespace face::loader
