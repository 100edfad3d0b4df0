// Adds every SQL function to a connection.
#pragma once

#include <memory>

#include "store/db/session.h"

namespace face::sql {

class Registry;

// Writes nothing to the database. store::adopt_host() must have been called.
std::shared_ptr<store::Session> install(sqlite3* handle);

// One per source file in this folder.
void add_setup_functions(const Registry& registry);
void add_image_functions(const Registry& registry);
void add_detection_functions(const Registry& registry);
void add_model_functions(const Registry& registry);
void add_scoring_functions(const Registry& registry);
void add_evaluation_functions(const Registry& registry);
void add_report_functions(const Registry& registry);
void add_gallery_functions(const Registry& registry);
void add_decision_functions(const Registry& registry);
void add_people_functions(const Registry& registry);
void add_metric_functions(const Registry& registry);

}  // namespace face::sql
