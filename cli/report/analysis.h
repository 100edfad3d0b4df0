// Everything that a report shows, computed before any of it is laid out.
#pragma once

#include <string>
#include <vector>

#include "cli/report/demographics.h"
#include "cli/report/faces.h"
#include "cli/report/identification.h"
#include "cli/report/results.h"
#include "store/session.h"

namespace face::cli::report {

// What to compute beyond the verification results.
struct Scope {
  std::vector<std::string> runs;        // none: all
  std::vector<std::string> attributes;  // none: each that makes a few groups
  double fmr = 0.01;                    // sets the groups' common threshold
  bool figures = false;
  bool identification = false;
  bool demographics = false;
  bool faces = false;

  bool needs_database() const { return identification || demographics || faces; }
};

// One split of one run.
struct Section : SplitResults {
  IdentificationByPose identification;
  std::vector<Breakdown> breakdowns;
  std::vector<Mistake> false_matches;
  std::vector<Mistake> false_non_matches;

  const Result& overall() const { return results.back(); }

  // Where there are too few impostors to resolve the FMR asked for, the EER's threshold serves.
  std::optional<double> common_threshold() const {
    return pooled.target_threshold ? pooled.target_threshold : pooled.eer_threshold;
  }
};

struct Report {
  double fmr;
  std::vector<Section> sections;
  std::vector<std::string> notes;  // from reading score files
};

Report analyse(store::Session& session, const Scope& scope);

// Without storing the scores anywhere, for a scope that needs no database.
Report analyse(const loader::ScoreFiles& files, const Scope& scope, Job& job);

}  // namespace face::cli::report
