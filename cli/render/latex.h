// A table for a paper.
#pragma once

#include <string>

#include "evaluation/report/tables.h"

namespace face::report {

// A table environment that needs the booktabs package.
std::string latex_table(const Table& table);

}  // namespace face::report
