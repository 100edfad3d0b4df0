// The subjects and exact templates of enrolled images, for a search's candidates. It reads only
// those, where a Comparer would read the whole image and cache it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/scoring/comparer.h"

namespace face::store {

struct ExactRow {
  int64_t image_id = 0;
  int view = 0;
  std::string subject;
  std::vector<float> values;  // empty if there is no template

  size_t bytes() const;
};

// Whether a model's templates belong in face_templates. A vector's is quicker to compute again than
// to read, and would double the file.
bool has_costly_templates(const Model& model);

class ExactRowReader {
 public:
  ExactRowReader(Snapshot& snapshot, const Model& model, int probe_view);

  // From the photo if need be. It has no template only if the image cannot be scored in that view.
  ExactRow read(int64_t image_id, int view);

 private:
  ExactRow read_stored(int64_t image_id, int view);
  const methods::Matcher& matcher(int view) const {
    return *model_.verifier->matcher(view, probe_view_);
  }

  Snapshot& snapshot_;
  const Model& model_;
  int probe_view_;
  std::optional<std::string> source_;  // of the vectors, if the templates are computed from those
};

}  // namespace face::store
