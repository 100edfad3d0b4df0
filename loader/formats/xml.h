// XML files, through pugixml, with errors that name the line.
#pragma once

#include <filesystem>

#include <pugixml.hpp>

namespace face::loader {

pugi::xml_document read_xml(const std::filesystem::path& file);

}  // namespace face::loader
