// Compiles GL programs, and keeps them for as long as they are likely to be used again.
#pragma once

#include <map>
#include <memory>

#include "gl/objects.hpp"
#include "gl/source.hpp"

namespace mote::gl {

/// A linked program, whose samplers and uniform blocks are assigned to Mote's fixed units and bindings.
class Program {
public:
    /// Compiles and links the source, and leaves the program in use. Throws Error with the driver's log if that fails.
    explicit Program(const ProgramSource& source);

    void use() const { glUseProgram(name_); }
    [[nodiscard]] GLuint name() const { return name_; }
    /// Returns a uniform's location, or -1. `name` has no `mote_` prefix, and must be a literal because the cache keeps
    /// it.
    [[nodiscard]] GLint uniform(std::string_view name) const;

private:
    Object<Kind::program> name_;
    mutable std::map<std::string_view, GLint> uniforms_;
};

/// The programs of one context. Mote's own shaders come in a fixed number of variants, which are kept for good. Those
/// that depend on an effect's expressions or on a host's GLSL have no such limit, so trim() deletes the stale ones.
class ProgramCache {
public:
    /// The most step programs that are kept while no system holds them, for systems that are made later.
    static constexpr std::size_t max_idle_steps = 256;
    /// The most of those that an edit has replaced. They are used again only if the edit is undone.
    static constexpr std::size_t max_replaced_steps = 8;
    /// The most texts of a host's GLSL whose programs are kept.
    static constexpr std::size_t max_host_texts = 32;

    /// Returns the program for one of Mote's own shaders, which is compiled the first time and never deleted.
    const Program& fixed(const ProgramSource& source);
    /// Returns a layer's program for an emitter with these features, linked with `host_glsl` unless that is empty. It
    /// puts particle_vertex_source() before the body's vertex shader, and host_shading.glsl and surface_color.frag
    /// around any fragment shader, whose output must be `frag_color`. The cache is keyed by the address of `body`,
    /// which must therefore be static. The result is valid until trim().
    const Program& draw(const ProgramSource& body, std::uint32_t features, std::string_view host_glsl);
    /// Returns the program for a source from step_source(). It lives at least as long as the pointer.
    std::shared_ptr<const Program> step(const ProgramSource& source);
    /// Notes that an edit may have replaced this program. Asking for it again cancels the note.
    void mark_replaced(const Program& step_program);
    /// Deletes the least recently used programs that exceed the limits above.
    void trim();

private:
    struct StepEntry {
        std::shared_ptr<const Program> program;
        std::uint64_t last_use = 0;
        bool replaced = false;
    };
    using DrawPrograms = std::map<std::pair<const ProgramSource*, std::uint32_t>, Program>;
    struct ShadedEntry {
        DrawPrograms programs;
        std::uint64_t last_use = 0;
    };

    std::map<ProgramSource, Program> fixed_;
    DrawPrograms unshaded_;
    std::map<std::string, ShadedEntry, std::less<>> shaded_;  // By the host's GLSL.
    std::map<ProgramSource, StepEntry> steps_;
    std::uint64_t uses_ = 0;
    bool has_grown_ = false;  // An entry has been added since the last trim().
};

}  // namespace mote::gl
