// What `enrol` says of new people who look like someone in the gallery.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/db/session.h"

namespace face::cli {

// The subjects of these images who have no image in the gallery yet.
std::vector<std::string> newcomers_to(store::Database& database, const std::string& gallery,
                                      const std::vector<int64_t>& ids);

// A line for each, once they are enrolled. Empty unless the model is an embedding.
std::string look_alike_notes(store::Session& session, const std::string& gallery,
                             const std::optional<std::string>& model,
                             const std::vector<std::string>& newcomers);

}  // namespace face::cli
