// Wavefront OBJ meshes.
#pragma once

#include <string_view>

#include "vision/render/mesh.h"

namespace face::vision {

// The vertices in the file's order, and its faces as triangles. Materials and other files are never
// opened. Throws Error, naming the cause, unless `text` holds a surface.
Mesh parse_obj(std::string_view text);

}  // namespace face::vision
