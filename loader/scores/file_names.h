// What a score file's name says: exp1_true.txt is genuine, and scores-dev.csv a development set.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace face::loader {

struct NamedFile {
  std::filesystem::path path;
  std::string run;  // the name without the words below; with its folder, if the files' differ
  std::optional<bool> genuine;
  std::string split;  // dev, eval or empty
};

// A word counts only if another of the files has its opposite.
std::vector<NamedFile> interpret_names(const std::vector<std::filesystem::path>& files);

}  // namespace face::loader
