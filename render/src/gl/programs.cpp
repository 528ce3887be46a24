#include "gl/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mote/error.hpp>

namespace mote::gl {
namespace {

// The shaders' samplers, in the order of Unit.
constexpr std::array sampler_names{"assets",          "table",
                                   "parent_position", "parent_velocity",
                                   "parent_color",    "sprite_instances",
                                   "ribbon_history",  "sprite_textures",
                                   "scene_depth",     "source",
                                   "bloom",           "splats",
                                   "host0",           "host1",
                                   "host2",           "host3"};
// The samplers that share a unit with one of those.
constexpr std::array<std::pair<std::string_view, Unit>, 4> shared_samplers{
    {{"fluid_node_buffer", Unit::fluid_node_buffer},
     {"fluid_look_buffer", Unit::fluid_look_buffer},
     {"depth_order", Unit::depth_order},
     {"surface_color", Unit::surface_color}}};
// The shaders' uniform blocks, in the order of EMITTER_BLOCK, FORCE_SET_BLOCK and DRAW_BLOCK.
constexpr std::array block_names{"mote_EmitterBlock", "mote_ForceSetBlock", "mote_DrawBlock"};

void compile_and_attach(GLuint program, GLenum type, const std::string& text) {
    const GLuint shader = glCreateShader(type);
    const char* characters = text.c_str();
    glShaderSource(shader, 1, &characters, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == 0) {
        std::array<char, 2048> log{};
        glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
        throw Error(fmt::format("OpenGL cannot compile a shader: {}", log.data()));
    }
}

// Erases the least recently used of the entries that pass the test, until at most `limit` of them are left.
template <class Map, class Test>
void erase_oldest(Map& entries, std::size_t limit, Test test) {
    std::vector<typename Map::iterator> candidates;
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
        if (test(entry->second)) {
            candidates.push_back(entry);
        }
    }
    std::ranges::sort(candidates, std::greater(), [](const auto& entry) { return entry->second.last_use; });
    for (std::size_t i = limit; i < candidates.size(); ++i) {
        entries.erase(candidates[i]);
    }
}

}  // namespace

Program::Program(const ProgramSource& source) {
    compile_and_attach(name_, GL_VERTEX_SHADER, expand("#define VERTEX_SHADER\n" + source.vertex));
    if (!source.geometry.empty()) {
        compile_and_attach(name_, GL_GEOMETRY_SHADER, expand(source.geometry));
    }
    if (!source.fragment.empty()) {
        compile_and_attach(name_, GL_FRAGMENT_SHADER, expand(source.fragment));
    }
    if (!source.host_fragment.empty()) {
        compile_and_attach(name_, GL_FRAGMENT_SHADER, "#version 330 core\n#line 1\n" + source.host_fragment);
    }
    std::vector<const char*> captured;
    std::ranges::transform(source.captured, std::back_inserter(captured), &std::string::c_str);
    glTransformFeedbackVaryings(name_, static_cast<GLsizei>(captured.size()), captured.data(),
                                source.interleaved ? GL_INTERLEAVED_ATTRIBS : GL_SEPARATE_ATTRIBS);
    glBindFragDataLocation(name_, 0, "mote_frag_color");
    glBindFragDataLocation(name_, 1, "mote_frag_surface");
    glLinkProgram(name_);
    GLint linked = 0;
    glGetProgramiv(name_, GL_LINK_STATUS, &linked);
    if (linked == 0) {
        std::array<char, 2048> log{};
        glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
        throw Error(fmt::format("OpenGL cannot link a program: {}", log.data()));
    }
    // GLSL 3.30 cannot declare bindings, so assign each sampler and block its fixed one here.
    use();
    for (std::size_t unit = 0; unit < sampler_names.size(); ++unit) {
        glUniform1i(uniform(sampler_names.at(unit)), static_cast<GLint>(first_unit + unit));
    }
    for (const auto& [name, unit] : shared_samplers) {
        glUniform1i(uniform(name), static_cast<GLint>(first_unit) + static_cast<GLint>(unit));
    }
    for (GLuint binding = 0; binding < block_names.size(); ++binding) {
        if (const GLuint index = glGetUniformBlockIndex(name_, block_names.at(binding)); index != GL_INVALID_INDEX) {
            glUniformBlockBinding(name_, index, first_block_binding + binding);
        }
    }
}

GLint Program::uniform(std::string_view name) const {
    const auto [entry, added] = uniforms_.emplace(name, -1);
    return added ? entry->second = glGetUniformLocation(name_, fmt::format("mote_{}", name).c_str()) : entry->second;
}

const Program& ProgramCache::fixed(const ProgramSource& source) {
    return fixed_.try_emplace(source, source).first->second;
}

const Program& ProgramCache::draw(const ProgramSource& body, std::uint32_t features, std::string_view host_glsl) {
    DrawPrograms* programs = &unshaded_;
    if (!host_glsl.empty()) {
        auto entry = shaded_.find(host_glsl);
        if (entry == shaded_.end()) {
            entry = shaded_.try_emplace(std::string(host_glsl)).first;
            has_grown_ = true;
        }
        entry->second.last_use = ++uses_;
        programs = &entry->second.programs;
    }
    const DrawPrograms::key_type key(&body, features & drawn_features());
    if (const auto found = programs->find(key); found != programs->end()) {
        return found->second;
    }
    ProgramSource source = body;
    source.vertex = particle_vertex_source(features) + body.vertex;
    if (!body.fragment.empty()) {
        source.fragment =
            fmt::format("{}{}#define main mote_layer_main\n{}{}", host_glsl.empty() ? "" : "#define SHADED\n",
                        include({"host_shading.glsl"}), body.fragment, include({"surface_color.frag"}));
        source.host_fragment = host_glsl;
    }
    return programs->try_emplace(key, source).first->second;
}

std::shared_ptr<const Program> ProgramCache::step(const ProgramSource& source) {
    auto entry = steps_.find(source);
    if (entry == steps_.end()) {
        entry = steps_.emplace(source, StepEntry{std::make_shared<const Program>(source)}).first;
        has_grown_ = true;
    }
    entry->second.last_use = ++uses_;
    entry->second.replaced = false;
    return entry->second.program;
}

void ProgramCache::mark_replaced(const Program& step_program) {
    for (auto& [source, entry] : steps_) {
        entry.replaced = entry.replaced || entry.program.get() == &step_program;
    }
}

// An edit that changes only values compiles nothing, and so deletes nothing, however many programs the effect has.
void ProgramCache::trim() {
    if (!std::exchange(has_grown_, false)) {
        return;
    }
    const auto is_idle = [](const StepEntry& entry) { return entry.program.use_count() == 1; };
    erase_oldest(steps_, max_replaced_steps, [&](const StepEntry& entry) { return is_idle(entry) && entry.replaced; });
    erase_oldest(steps_, max_idle_steps, is_idle);
    erase_oldest(shaded_, max_host_texts, [](const ShadedEntry& /*entry*/) { return true; });
}

}  // namespace mote::gl
