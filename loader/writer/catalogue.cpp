#include "loader/writer/catalogue.h"

#include <algorithm>
#include <cctype>

#include "support/unicode.h"

namespace face::loader {
namespace {

// One table may say ./a.jpg and another a.jpg, and one may come from a Mac.
bool is_tidy(const std::string& name) {
  return !name.contains("./") && !name.contains("//") && is_plain_name(name);
}

std::string tidy(const std::string& name) {
  return is_tidy(name) ? name
                       : std::filesystem::path(normal_name(name)).lexically_normal().string();
}

// Without .jpg or .tif.bz2, but with the full stops of J.R._Smith_0001.
std::string_view without_extensions(std::string_view name) {
  constexpr size_t longest = 4;
  for (;;) {
    const size_t dot = name.rfind('.');
    const std::string_view extension = dot == name.npos ? "" : name.substr(dot + 1);
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
    if (extension.size() < 3 || extension.size() > longest ||
        !std::ranges::all_of(extension, is_plain) || std::isdigit(extension.front()) != 0)
      return name;
    name = name.substr(0, dot);
  }
}

std::string_view below_first_folder(std::string_view path) {
  const size_t slash = path.find('/');
  return slash == path.npos ? "" : path.substr(slash + 1);
}

}  // namespace

Catalogue::Catalogue(store::Database& database, std::span<const ImageStep> steps) {
  for (auto rows = database.query("SELECT id, name, subject, fingerprint FROM main.face_images");
       rows.step();) {
    add({false, rows.integer(0)}, rows.string(1), rows.text(2)).content =
        hash64(bytes_of(rows.text(3)), hash64(bytes_of(rows.text(2))));
  }
  for (const ImageStep& step : steps) {
    if (step.action == ImageStep::Action::skip) continue;
    const ImageKey key =
        step.id() != 0 ? ImageKey{false, step.id()} : ImageKey{true, &step - steps.data()};
    add(key, step.wanted.image.name, step.wanted.image.subject);
  }
}

Catalogue::Entry& Catalogue::add(ImageKey key, const std::string& name, std::string_view subject) {
  keys_[name] = key;
  if (!is_tidy(name)) keys_.emplace(tidy(name), key);
  Entry& added = entries_[code_of(key)];
  added.subject = subject;
  return added;
}

std::optional<ImageKey> Catalogue::find(const std::string& name) const {
  auto found = keys_.find(name);
  if (found == keys_.end() && !is_tidy(name)) found = keys_.find(tidy(name));
  return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

void Catalogue::index_endings() const {
  for (const auto& [name, key] : keys_) {
    const std::string_view whole = without_extensions(name);
    for (std::string_view end = whole; !end.empty(); end = below_first_folder(end)) {
      Ending& ending = endings_.try_emplace(end, Ending{key, end == whole}).first->second;
      if (ending.key != key) ending.key.reset();
    }
  }
}

std::optional<ImageKey> Catalogue::find_loosely(const std::string& name) const {
  if (const std::optional<ImageKey> exact = find(name)) return exact;
  if (endings_.empty()) index_endings();
  const std::string spelling = tidy(name);
  const std::string_view whole = without_extensions(spelling);
  bool repeats_folder = false;
  for (std::string_view end = whole; !end.empty(); end = below_first_folder(end)) {
    const auto found = endings_.find(end);
    if (found != endings_.end() && (end == whole || found->second.is_whole || repeats_folder))
      return found->second.key;
    repeats_folder =
        below_first_folder(end).starts_with(std::string(end.substr(0, end.find('/'))) + '_');
  }
  return std::nullopt;
}

}  // namespace face::loader
