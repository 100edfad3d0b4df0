// The whole report as one page that needs no other file, and runs no script.
#pragma once

#include <string>

#include "cli/report/analysis.h"

namespace face::cli::report {

std::string html_page(const Report& report);

}  // namespace face::cli::report
