#include "sql/install.h"

#include "sql/registry.h"

namespace face::sql {

std::shared_ptr<store::Session> install(sqlite3* handle) {
  auto session = std::make_shared<store::Session>(handle);
  const Registry registry(session);
  for (const auto add :
       {add_setup_functions, add_image_functions, add_model_functions, add_scoring_functions,
        add_evaluation_functions, add_report_functions, add_gallery_functions, add_metric_functions,
        add_detection_functions, add_people_functions, add_decision_functions}) {
    add(registry);
  }
  return session;
}

}  // namespace face::sql
