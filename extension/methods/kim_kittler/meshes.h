// The options that give lut3d its 3D heads.
#pragma once

#include <vector>

#include "support/options.h"
#include "vision/render/mesh.h"

namespace face::methods {

// `meshes` holds the text of OBJ files. `mesh_landmarks` names their landmarks' vertices, counted
// from 0: one object for all meshes, or an array with one for each. Without either option, the
// generic head. Throws Error, naming the mesh, for anything else.
std::vector<vision::Mesh> read_meshes(const Options& options);

}  // namespace face::methods
