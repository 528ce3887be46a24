#include "layers/layer.hpp"

namespace mote {

const gl::Program& GlDraw::use(const gl::ProgramSource& body, std::uint32_t features) const {
    const bool shaded = !body.fragment.empty() && scene.shading != nullptr && !scene.shading->glsl.empty();
    const gl::Program& program = gl.draw_program(body, features, shaded ? std::string_view(scene.shading->glsl) : "");
    program.use();
    glUniform3iv(program.uniform("depth_slice"), 1, depth_slice.data());
    if (shaded && scene.shading->set_uniforms) {
        scene.shading->set_uniforms(program.name());
    }
    return program;
}

void GlLayer::capture(const GlDraw& /*draw*/, SortedQuads& /*quads*/) {
    throw std::logic_error("a layer that says it can be sorted must capture its quads");
}

bool any_blended_by_alpha(const Effect& effect, const JobList& list) {
    return std::ranges::any_of(list.jobs,
                               [&](const Job& job) { return effect.emitters[job.emitter].blend == Blend::alpha; });
}

}  // namespace mote
