// Assembles GLSL from the physics files, the shaders around them, and code that is generated for one emitter.
#pragma once

#include <string>

#include "device/pass.hpp"

namespace mote::gl {

/// A program's text, before expand(). An `#include "name"` line stands for a file of core/physics or render/shaders.
/// The vertex shader has VERTEX_SHADER defined, so one file can hold both stages.
struct ProgramSource {
    std::string vertex;
    std::string fragment;               ///< It is empty if the program is only for transform feedback.
    std::vector<std::string> captured;  ///< The outputs that transform feedback captures, with their `mote_` prefix.
    bool interleaved = false;           ///< The outputs go into one buffer, instead of one each.
    std::string host_fragment;  ///< The host's shading code, which is compiled as a separate shader, unexpanded.
    std::string geometry;       ///< It is empty if there is no geometry shader.
    auto operator<=>(const ProgramSource&) const = default;
};

/// Returns an #include line for each file.
std::string include(std::initializer_list<std::string_view> files);
/// Returns a complete shader: the version, the prelude, the physics that needs no emitter, and then `text` with its
/// #include lines replaced. Every global name gets the prefix `mote_`, so that none clashes with a host's.
std::string expand(const std::string& text);

/// Returns the program that runs a kernel on one emitter and captures `outputs`, which are at most four streams. It is
/// specialised for the emitter's features, shape, forces, colliders and expressions, but not for their values.
ProgramSource step_source(std::span<const std::uint32_t> table, const Job& job, const EmitterLayout& layout,
                          std::span<const std::uint32_t> assets, std::span<const int> outputs, Kernel kernel);

/// The number of streams that a host's own shaders and kernels are given. The public API fixes them as the first four.
inline constexpr int host_stream_count = 4;

/// Returns the start of a vertex shader that reads the particles of an emitter with these features.
std::string particle_vertex_source(std::uint32_t features);

/// Returns the text of vertex_glsl(). It works for any emitter, and is already expanded, but has no #version line.
std::string host_vertex_source();

}  // namespace mote::gl
