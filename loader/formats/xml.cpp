#include "loader/formats/xml.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"

namespace face::loader {

pugi::xml_document read_xml(const std::filesystem::path& file) {
  const Bytes bytes = read_file(file);
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result) {
    throw Error("{}:{}: {}", file.string(),
                1 + std::ranges::count(text_of(bytes).substr(0, result.offset), '\n'),
                result.description());
  }
  return document;
}

}  // namespace face::loader
