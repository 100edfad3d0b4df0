#include "cli/suggestion.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace face::cli {
namespace {

// The fewest letters to add, drop or change.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char letter : a) {
    size_t diagonal = costs[0]++;
    for (size_t i = 1; i < costs.size(); ++i) {
      const size_t changed = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({changed, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return costs.back();
}

std::vector<std::string> long_options_of(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const CLI::App* group : app.get_subcommands(nullptr)) {
    if (group->get_name().empty())
      std::ranges::move(long_options_of(*group), std::back_inserter(names));
  }
  return names;
}

std::string nearest_of(const std::vector<std::string>& known, std::string_view word) {
  const auto distance = [&](const std::string& name) { return edit_distance(name, word); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || *nearest == word || distance(*nearest) > (word.size() > 4 ? 2 : 1))
    return {};
  return fmt::format("{} is not known; did you mean {}?", quote(word), quote(*nearest));
}

}  // namespace

std::string suggestion(const CLI::App& program, std::span<char*> arguments) {
  const CLI::App* app = &program;
  for (const std::string_view word : arguments) {
    if (word.starts_with("--")) {
      std::string said = nearest_of(long_options_of(*app), word.substr(0, word.find('=')));
      if (!said.empty()) return said;
      continue;
    }
    std::vector<std::string> commands;
    for (const CLI::App* command : app->get_subcommands(nullptr)) {
      if (!command->get_name().empty()) commands.push_back(command->get_name());
    }
    if (commands.empty()) continue;
    if (!std::ranges::contains(commands, word)) return nearest_of(commands, word);
    app = app->get_subcommand(std::string(word));
  }
  return {};
}

}  // namespace face::cli
