// Particles in a host's own renderer. Every call here leaves the context's state as it found it.
#pragma once

#include <array>
#include <mote/context.hpp>
#include <mote/system.hpp>

namespace mote {

/// The host's say in each fragment, for fog and lights.
struct Shading {
    /// GLSL 3.30, without a #version line, that defines `vec4 mote_shade(vec4 color, vec3 position)`. It takes and
    /// returns premultiplied colour, at a position in the world. Names that start with `mote_` are Mote's.
    std::string glsl;
    /// Called with each program that is about to draw, which is in use. It may set uniforms and nothing else.
    /// Texture units below 32 and uniform-buffer bindings below 33 hold what the host has bound.
    std::function<void(unsigned program)> set_uniforms;
};

struct SceneView {
    /// Sixteen floats each, column-major, as OpenGL takes them.
    const float* view = nullptr;
    const float* projection = nullptr;
    bool depth_test = true;
    /// A 2D copy of the scene's depth, the size of the framebuffer, for sprites to fade into; or 0.
    unsigned depth_texture = 0;
    /// The 2D textures that effects name as "host:0" to "host:3", with straight alpha and their top row first.
    std::array<unsigned, 4> textures{};
    const Shading* shading = nullptr;
};

/// Draws into the bound framebuffer and viewport, under its depth, with no tone mapping or post-processing.
/// Terrain comes first and writes depth, then water, then the systems in order, each sorted within itself.
/// What they need for this lasts as long as they do.
void draw(const Context& context, std::span<System* const> systems, const SceneView& scene);
void draw(const Context& context, System& system, const SceneView& scene);

struct EmitterBuffers {
    /// Each is three floats and a word: position and birth; velocity and a tag that is odd while alive; then, if the
    /// emitter has them, its own colour and size; and its position at birth and own lifetime.
    std::array<BufferPlace, 4> streams;
    /// For vertex_glsl(): bind `block_bytes` from here to the uniform block `mote_EmitterBlock`.
    BufferPlace block;
    std::size_t block_bytes = 0;
    LiveRanges ranges;
};

/// For hosts that draw for themselves; one for each emitter. Valid until the system is next used.
std::vector<EmitterBuffers> gl_buffers(const Context& context, System& system);

/// GLSL 3.30 to put after a vertex shader's #version line. It reads stream i from the uvec4 attribute at location i,
/// and defines `mote_Vertex mote_vertex(int slot)`, with the members alive, position, velocity, color (with
/// intensity, and straight alpha), size, angle, age and life.
const std::string& vertex_glsl();

struct EmitterPointers {
    std::array<const void*, 4> streams{};  ///< in device memory, as in EmitterBuffers; null if absent
    LiveRanges ranges;
};

/// For a `cuda` system. Use them on SystemOptions::cuda_stream, or after System::wait(), until the system is next used.
std::vector<EmitterPointers> cuda_pointers(System& system);

}  // namespace mote
