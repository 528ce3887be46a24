// GLSL text: the physics files, the shaders around them, and what is generated for one emitter.
#pragma once

#include <string>

#include "device/pass.hpp"

namespace mote::gl {

/// A program's text. `#include "name"` lines stand for files of core/physics and render/shaders. The
/// vertex shader has VERTEX_SHADER defined, so one file can hold both stages.
struct ProgramSource {
    std::string vertex;
    std::string fragment;
    std::vector<std::string> captured;  // by transform feedback
    bool interleaved = false;
    std::string host_fragment;  // compiled as it is, beside Mote's
    auto operator<=>(const ProgramSource&) const = default;
};

std::string include(std::initializer_list<std::string_view> files);
/// Complete GLSL: the version, the prelude and the free physics, then the text with its files filled in. Every
/// global name gets the prefix `mote_`, so that none meets one of a host's.
std::string expand(const std::string& text);

/// Specialised for the emitter's features, shape, forces, colliders and expressions, but not for their values.
/// It captures `outputs`, which are at most four streams.
ProgramSource step_source(std::span<const std::uint32_t> table, const Job& job, const EmitterLayout& layout,
                          std::span<const std::uint32_t> assets, std::span<const int> outputs, Kernel kernel);

/// The streams that a host's own shaders and kernels are given, which the public API fixes as the first four.
inline constexpr int host_stream_count = 4;

/// The start of a vertex shader that looks at the particles of an emitter with these features.
std::string particle_vertex_source(std::uint32_t features);

/// The same for any emitter, complete but for its #version line, for a host's own shader.
std::string host_vertex_source();

}  // namespace mote::gl
