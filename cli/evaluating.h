// Running protocols and printing their table: `evaluate`, and the imports that go straight on to
// it.
#pragma once

#include "cli/connection.h"
#include "cli/render/report_table.h"
#include "evaluation/run_plan.h"

namespace face::cli {

// --options and --model.
void add_system_options(CLI::App& app, evaluation::RunRequest& request);

// Unless a table is named, prints the one by protocols for several, and else the short one.
void evaluate_and_print(const DatabaseOptions& database, const evaluation::RunRequest& request,
                        TableRequest table);

}  // namespace face::cli
