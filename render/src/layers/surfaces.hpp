// What the terrain and water layers share: both are lit by daylight, and shaped by a texture.
#pragma once

#include "layers/layer.hpp"

namespace mote {

/// Returns the body of a program whose two stages are in `file`, with the daylight functions available.
gl::ProgramSource surface_source(std::string_view file);

/// Puts a surface's program in use and sets its daylight. The unit square is scaled by `size` and placed at `corner`.
const gl::Program& use_surface_program(const GlDraw& draw, const gl::ProgramSource& source, const Pose& corner,
                                       const dvec3& size);

/// Returns the unit vector towards the sun.
inline dvec3 sun_direction(const RenderSettings& daylight) { return unit_or(to_glm(daylight.sun), {0, 1, 0}); }

/// Fills the bound 2D texture, which is then filtered linearly, and repeats along the axes in `wraps`.
void upload_surface_texture(GLint format, GLenum channels, GLenum type, std::size_t width, std::size_t height,
                            const void* texels, std::array<bool, 2> wraps);

void set_uniform(const gl::Program& program, std::string_view name, const dvec3& value);
void set_uniform(const gl::Program& program, std::string_view name, const Color& color, double w);

}  // namespace mote
