// A table for a paper.
#pragma once

#include <string>

#include "evaluation/report/tables.h"

namespace face::report {

// A table environment that needs the booktabs package. Each column's best value is bold. Throws
// Error for a label that LaTeX would not take as it is.
std::string latex_table(const Table& table, const std::string& label);

}  // namespace face::report
