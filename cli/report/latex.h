// A table for a paper.
#pragma once

#include <string>

#include "cli/report/tables.h"

namespace face::cli::report {

// A table environment that needs the booktabs package.
std::string latex_table(const Table& table);

}  // namespace face::cli::report
