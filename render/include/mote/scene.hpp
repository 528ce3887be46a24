// Particles in a host's own renderer. Every call here leaves the GL context's state as it found it. End any transform
// feedback, query or conditional rendering before a call.
#pragma once

#include <array>
#include <mote/context.hpp>
#include <mote/system.hpp>

namespace mote {

/// The host's own code for each fragment, such as fog and lighting.
struct Shading {
    /// GLSL 3.30, without a #version line, that defines `vec4 mote_shade(vec4 color, vec3 position)`. The function
    /// takes and returns premultiplied colour, and `position` is in world space. Other names that start with `mote_`
    /// are reserved. Empty text means no shading. Each new text is compiled, and the Context keeps the programs of the
    /// 32 texts that were used last, so put values that change in uniforms. Text that does not compile makes draw()
    /// throw Error, with the driver's log.
    std::string glsl;
    /// Optional. It is called on draw()'s thread with each program that contains `glsl`, while that program is in
    /// use and before it draws, which may be many times in one call. Mote owns the program, and its name may later
    /// stand for another. The callback may set
    /// uniforms, but must not change other GL state or call Mote. An exception that it throws reaches draw()'s caller.
    /// Texture units below 32 and uniform-buffer bindings below 33 still hold what the host bound.
    std::function<void(unsigned program)> set_uniforms;
};

/// The host's camera and resources for one draw(). The host owns all that it points to or names, and Mote uses none of
/// that after the call.
struct SceneView {
    /// The world-to-eye matrix: 16 floats in column-major order, as OpenGL takes them. Required, finite and invertible.
    const float* view = nullptr;
    /// The eye-to-clip matrix, with the same layout and conditions. Either handedness and any clip control work.
    /// Reversed Z is detected from a perspective matrix; with an orthographic one, set the depth function to GL_GREATER
    /// or GL_GEQUAL.
    const float* projection = nullptr;
    /// Tests against the framebuffer's depth. If this is false, depth is neither tested nor written.
    bool depth_test = true;
    /// A GL_TEXTURE_2D that holds a copy of the scene's depth, the size of the framebuffer; or 0. With one, sprites
    /// fade where they near the scene, and the scene shows through shallow water.
    unsigned depth_texture = 0;
    /// The GL_TEXTURE_2D textures that effects name as "host:0" to "host:3", with straight alpha and their top row
    /// first. They are sampled with their own filter settings. An entry may be 0 unless a sprite that is drawn uses it.
    std::array<unsigned, 4> textures{};
    /// The host's fragment shading, or null for none.
    const Shading* shading = nullptr;
    /// The point in the world that `view` takes as zero. A host that draws relative to its camera, because floats are
    /// too coarse for its world, gives the camera's position here.
    Vec3 origin;
};

/// Draws into the first draw buffer of the bound framebuffer, in its viewport and under its depth, with no tone mapping
/// or post-processing. The host's scissor test, stencil test and colour mask apply, as they do to its own draws.
/// Colour is written as linear to a float target, through GL's conversion to an sRGB one, and
/// gamma-encoded to any other. Terrain comes first and alone writes depth, then water, then all the systems' particles
/// in one depth order. The list's order decides between equal depths. GL's state is saved once for each call, so pass
/// all systems together. `context` must be current, and a `gl` system must have been made with it. Each system keeps
/// the buffers that it needs, and a reference to the context, until the system is destroyed; the context must be
/// current then too. The sprite and terrain textures that Mote uploads stay for as long as any system or PreparedEffect
/// uses them. Throws InputError for a null system, a missing or singular matrix, an incomplete framebuffer or a missing
/// host texture, and Error if the driver fails.
void draw(const Context& context, std::span<System* const> systems, const SceneView& scene);
/// Draws one system in the same way.
void draw(const Context& context, System& system, const SceneView& scene);

/// Where one emitter's particles lie in GL buffers. Mote owns the buffers, and the host may only read them. All fields
/// are zero if the emitter has no live ranges.
struct EmitterBuffers {
    /// Each stream has 16 bytes for each slot: three floats and a 32-bit word. They hold the state at the last step.
    /// - Stream 0 has the position, in units from System::origins(), and the time of birth, in ticks. A particle that
    ///   was born since the last step has the position that its velocity would have given it then.
    /// - Stream 1 has the velocity, in units/s, and a tag that is odd while the particle is alive.
    /// - Stream 2 has the particle's own colour and size, if the emitter has them.
    /// - Stream 3 has the particle's position at birth and its own lifetime, if the emitter has them.
    std::array<BufferPlace, 4> streams;
    /// The emitter's record, for vertex_glsl(). Bind `block_bytes` from here to the uniform block `mote_EmitterBlock`.
    BufferPlace block;
    /// The length of that range, in bytes.
    std::size_t block_bytes = 0;
    /// The slots to draw. Some of them may be dead, so test each one's tag, or `alive` from mote_vertex().
    LiveRanges ranges;
};

/// Returns each emitter's buffers, in the effect's order, for a host that draws with its own shaders. If the backend
/// does not keep its particles in GL buffers, they are first copied into one. The result is valid until the system is
/// next used. The rules for `context` are those of draw().
std::vector<EmitterBuffers> gl_buffers(const Context& context, System& system);

/// Returns GLSL 3.30 to put after a vertex shader's #version line. Mote owns the string, which never changes. The code
/// reads stream i from the uvec4 attribute at location i, and defines `mote_Vertex mote_vertex(int slot)`, with:
/// - `alive`, which is false for a slot that must not be drawn.
/// - `position`, in world space at the system's present time, and `velocity`, in units/s.
/// - `color`, which is linear with straight alpha, and includes intensity but not exposure.
/// - `size`, the diameter in units, and `angle`, in degrees.
/// - `age`, in seconds, and `life`, the fraction of the lifetime that has passed, from 0 to 1.
///
/// `mote_vertex(slot, origin)` gives the position relative to a vec3, such as the camera's, which keeps it precise far
/// from the world's origin.
const std::string& vertex_glsl();

/// Where one emitter's particles lie in CUDA's device memory, which Mote owns.
struct EmitterPointers {
    /// The address of slot 0 of each stream, laid out as in EmitterBuffers. An address is null if the emitter lacks
    /// that stream or has no live ranges.
    std::array<const void*, 4> streams{};
    /// The slots that may be alive.
    LiveRanges ranges;
};

/// Returns each emitter's pointers, in the effect's order. Read through them on SystemOptions::cuda_stream, or after
/// System::wait(). They are valid until the system is next used. Throws InputError unless the backend is `cuda`.
std::vector<EmitterPointers> cuda_pointers(System& system);

}  // namespace mote
