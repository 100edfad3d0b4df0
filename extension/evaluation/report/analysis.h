// Everything that a report shows, computed before any of it is laid out.
#pragma once

#include <string>
#include <vector>

#include "evaluation/report/demographics.h"
#include "evaluation/report/faces.h"
#include "evaluation/report/identification.h"
#include "evaluation/report/provenance.h"
#include "evaluation/report/results.h"
#include "store/db/session.h"

namespace face::report {

// One split of one run.
struct Section : SplitResults {
  Provenance provenance;
  IdentificationByPose identification;
  std::vector<Breakdown> breakdowns;
  std::vector<Mistake> false_matches;
  std::vector<Mistake> false_non_matches;

  const PoseResult& overall() const { return results.back(); }

  // Where there are too few impostors to resolve the FMR asked for, the EER's threshold serves.
  std::optional<double> common_threshold() const {
    return pooled.target_threshold ? pooled.target_threshold : pooled.eer_threshold;
  }
};

struct Report {
  Scope scope;
  std::vector<Section> sections;
  std::vector<std::string> notes;  // from reading score files
};

Report analyse(store::Session& session, const Scope& scope);

}  // namespace face::report
