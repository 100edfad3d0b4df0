// sqlite-face: gathers the commands, runs one, and turns its outcome into an exit status.
#include <algorithm>
#include <cstdio>
#include <map>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/render/progress.h"
#include "cli/suggestion.h"

namespace face::cli {
namespace {

enum ExitStatus { success = 0, no_match = 1, failure = 2, interrupted = 130 };

void add_commands(CLI::App& app) {
  const std::map<std::string, std::string> group_descriptions = {
      {"export", "Write scores, trials, photos, a gallery or a model to files"},
      {"import", "Add photos, vectors, protocols or scores to a database"},
      {"model", "Add, fetch, list or remove models and networks"}};
  std::map<std::string, CLI::App*> groups;

  std::ranges::sort(Command::all(), {}, &Command::path);
  for (const Command* command : Command::all()) {
    CLI::App* parent = &app;
    const size_t space = command->path.find(' ');
    if (space != std::string::npos) {
      const std::string name = command->path.substr(0, space);
      if (!groups.contains(name)) {
        groups[name] = app.add_subcommand(name, group_descriptions.at(name))->require_subcommand(1);
      }
      parent = groups[name];
    }
    command->define(*parent->add_subcommand(command->path.substr(space + 1), command->description));
  }
}

ExitStatus fail(ExitStatus status, const char* cause) {
  clear_progress();
  std::fflush(stdout);
  std::fprintf(stderr, "sqlite-face: %s\n", cause);
  return status;
}

ExitStatus run(int count, char** arguments) {
  CLI::App app("Face verification across pose, inside SQLite", "sqlite-face");
  app.set_version_flag("--version", FACE_VERSION);
  app.require_subcommand(0, 1);
  try {
    add_commands(app);
    add_help(app);
    app.parse(count, arguments);
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const NoMatch&) {
    return no_match;
  } catch (const CLI::ParseError& error) {
    const std::string meant =
        error.get_exit_code() == 0 ? "" : suggestion(app, std::span(arguments, count).subspan(1));
    if (!meant.empty()) return fail(failure, meant.c_str());
    return app.exit(error) == 0 ? success : failure;
  } catch (const Interrupted& error) {
    return fail(interrupted, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failure, "out of memory");
  } catch (const std::exception& error) {
    return fail(failure, error.what());
  }
  const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  return written ? success : fail(failure, "cannot write to standard output");
}

}  // namespace
}  // namespace face::cli

int main(int count, char** arguments) { return face::cli::run(count, arguments); }
