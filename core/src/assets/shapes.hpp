// Turns meshes and pictures into the tables from which births are drawn.
#pragma once

#include "assets/assets.hpp"
#include "io/mesh.hpp"
#include "io/picture.hpp"

namespace mote {

/// Weights the triangles by area. Each is stored as one vertex and two edges. Throws InputError if none has any area.
Asset mesh_asset(const Mesh& mesh);

/// Weights the pixels by alpha. Each is stored as its column, its row counted from the bottom, and its linear colour.
/// Throws InputError if all are clear.
Asset image_asset(const Image16& image);

}  // namespace mote
