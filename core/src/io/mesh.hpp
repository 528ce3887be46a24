// A mesh as every file format gives it. A reader supplies positions and polygons, and add_polygon() cuts them up.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace mote {

struct Mesh {
    std::vector<std::array<float, 3>> positions;
    std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Indices into `positions`.
};

/// Adds triangles that cover a polygon exactly once and wind as it does. `corners` are at least three indices of finite
/// positions. The polygon may be concave, and may touch itself, as one does that reaches a hole along a slit. One that
/// crosses itself has no definite inside, so part of it becomes a fan.
void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners);

/// Parses the vertices and faces of a Wavefront OBJ file. Throws an InputError that gives the line at fault.
Mesh parse_obj(std::string_view bytes);

}  // namespace mote
