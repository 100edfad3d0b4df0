#include "loader/scores/file_names.h"

#include <algorithm>

#include "loader/formats/pattern.h"
#include "loader/text/archive.h"

namespace face::loader {
namespace {

// The groups are what comes before one of the words and what comes after it.
Regex word_among(const std::string& words) {
  return Regex("(?:(.*?)[^a-z])?(?:" + words + ")s?([^a-z].*)?");
}

// If some names have a word of each pattern, removes it from every name that has one and calls
// found(file, whether it is of the first pattern).
template <typename Found>
void take_opposites(std::vector<NamedFile>& files, const std::string& first_words,
                    const std::string& second_words, Found found) {
  const Regex first = word_among(first_words);
  const Regex second = word_among(second_words);
  const auto has_first = [&](const NamedFile& file) { return first.match(file.run).has_value(); };
  const auto has_second = [&](const NamedFile& file) {
    return !has_first(file) && second.match(file.run);
  };
  if (std::none_of(files.begin(), files.end(), has_first)) return;
  if (std::none_of(files.begin(), files.end(), has_second)) return;
  for (NamedFile& file : files) {
    if (!has_first(file) && !has_second(file)) continue;
    found(file, has_first(file));
    const Regex& word = has_first(file) ? first : second;
    while (const auto around = word.match(file.run)) file.run = around->front() + around->back();
    file.run.erase(0, file.run.find_first_not_of("-_. "));
  }
}

}  // namespace

std::vector<NamedFile> interpret_names(const std::vector<std::filesystem::path>& files) {
  std::vector<NamedFile> named;
  named.reserve(files.size());
  for (const auto& file : files) named.push_back({file, unpacked_name(file).stem().string()});
  if (files.size() == 1) return named;

  take_opposites(named, "false|impost[eo]r|imp|negative|neg|non.?(?:mated|match|target)",
                 "true|genuine|gen|positive|pos|mated|match|target|client",
                 [](NamedFile& file, bool impostor) { file.genuine = !impostor; });
  take_opposites(named, "dev|devel|development", "eval|evaluation|test",
                 [](NamedFile& file, bool dev) { file.split = dev ? "dev" : "eval"; });

  const bool share_folder = std::all_of(files.begin(), files.end(), [&](const auto& file) {
    return file.parent_path() == files.front().parent_path();
  });
  for (NamedFile& file : named) {
    if (file.run.empty()) file.run = "scores";
    if (!share_folder) file.run = (file.path.parent_path() / file.run).string();
  }
  return named;
}

}  // namespace face::loader
