#include "tests/fuzz/folder.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include <unistd.h>

namespace face::fuzz {
namespace {

bool is_safe(std::string_view name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("._-/").find(letter) != std::string::npos;
  };
  return !name.empty() && name.size() < 200 && name[0] != '/' && !name.contains("..") &&
         std::ranges::all_of(name, is_plain);
}

}  // namespace

// Two levels deep, since some readers also look beside the root.
Folder::Folder(ByteView archive)
    : root_(std::filesystem::absolute(fmt::format("folder-{}/root", getpid()))) {
  constexpr std::string_view marker = "\n>>> ";
  create_directories(root_);
  const std::string_view text = text_of(archive);
  for (size_t start = text.find(marker); start != std::string::npos;) {
    start += marker.size();
    const size_t end = text.find(marker, start);
    const std::string_view entry = text.substr(start, end - start);
    const size_t line_end = entry.find('\n');
    if (line_end != std::string::npos) add(entry.substr(0, line_end), entry.substr(line_end + 1));
    start = end;
  }
}

Folder::~Folder() {
  std::error_code ignored;
  remove_all(root_.parent_path(), ignored);
}

void Folder::add(std::string_view name, std::string_view content) {
  if (!is_safe(name)) return;
  const std::filesystem::path path = root_ / name;
  std::error_code ignored;
  create_directories(path.parent_path(), ignored);
  if (std::ofstream(path, std::ios::binary) << content) files_.push_back(path);
}

}  // namespace face::fuzz
