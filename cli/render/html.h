// The whole report as one page that needs no other file, and runs no script.
#pragma once

#include <string>

#include "evaluation/report/analysis.h"

namespace face::report {

std::string html_page(const Report& report);

}  // namespace face::report
