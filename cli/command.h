// How a command joins the program. Each file in cli/ defines one at namespace scope:
//
//   const Command command("import lfw", "Import LFW and its pair lists", define);
//
// `define` adds the options and a callback. To fail, the callback throws Error (exit status 2).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/connection.h"
#include "cli/render/table.h"

namespace face::cli {

struct Command {
  using Define = void (*)(CLI::App& app);

  Command(std::string path, std::string description, Define define);
  static std::vector<const Command*>& all();

  std::string path;
  std::string description;
  Define define;
};

// Thrown to end with exit status 1, after the answer has been printed.
struct NoMatch {};

// The positional DB, --threads and --trust.
void add_database_options(CLI::App& app, DatabaseOptions& options);

// Gives `app` those options, and makes it call `run` with the request that is returned.
template <typename Request>
Request& start_command(CLI::App& app, void (*run)(const Request&)) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.callback([request, run] { run(*request); });
  return *request;
}

// --csv and --json.
void add_format_options(CLI::App& app, Format& format);

}  // namespace face::cli
