// The people of a database, and which of their faces are worth a look.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/people/faces.h"

namespace face::store {

struct AlbumRequest {
  std::optional<std::string> gallery;
  std::vector<std::string> subjects;  // empty for all
  size_t most_faces = 24;             // of each person
  Likening likening;
};

struct AlbumFace {
  int64_t id = 0;
  std::string name;
  std::optional<double> score;  // this and the doubt are as in Fit
  std::string doubt;
};

struct AlbumPerson {
  std::string subject;  // empty for the faces that have none
  size_t faces = 0;
  size_t doubtful = 0;
  std::vector<AlbumFace> shown;  // the most typical first, and the most doubtful last
};

struct Album {
  std::vector<AlbumPerson> people;  // those with the most faces first
  bool is_checked = false;          // without an embedding model, no face is doubted
};

Album make_album(Snapshot& snapshot, const AlbumRequest& request);

}  // namespace face::store
