#include "cli/command.h"

namespace face::cli {

Command::Command(std::string path, std::string description, Define define)
    : path(std::move(path)), description(std::move(description)), define(define) {
  all().push_back(this);
}

std::vector<const Command*>& Command::all() {
  static std::vector<const Command*> commands;
  return commands;
}

void add_database_options(CLI::App& app, DatabaseOptions& options) {
  app.add_option("DB", options.path, "The database file")->required();
  app.add_option("--threads", options.threads, "How many threads to use (default: all cores)")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_flag("--trust", options.trust_networks,
               "Run stored networks whose checksum is not a publisher's known one");
}

void add_format_options(CLI::App& app, Format& format) {
  CLI::Option* csv = app.add_flag_callback("--csv", [&] { format = Format::csv; }, "Print CSV");
  app.add_flag_callback("--json", [&] { format = Format::json; }, "Print JSON")->excludes(csv);
}

}  // namespace face::cli
