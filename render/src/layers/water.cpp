// Water is the surface of a 2D fluid: one quad, shaded from the fluid's normal map.
#include "effect/queries.hpp"
#include "layers/surfaces.hpp"

namespace mote {
namespace {

class GlWater final : public GlLayer {
public:
    void prepare(const LayerInput& input) override { input.simulation.fluid()->fetch_normals(normals_); }

    void draw(const GlDraw& draw) override {
        static const gl::ProgramSource source = surface_source("water.glsl");
        const Fluid& fluid = *draw.simulation.plan().effect.fluid;
        const FluidFrame frame = draw.simulation.fluid_frame();
        gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, texture_);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, normals_.buffer);
        glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(normals_.row_words));
        upload_surface_texture(GL_RG16, GL_RG, GL_UNSIGNED_SHORT, static_cast<std::size_t>(frame.cells.x),
                               static_cast<std::size_t>(frame.cells.y),
                               normals_.buffer != 0 ? nullptr : normals_.words.data(),
                               {fluid.sides[0] == Side::periodic, fluid.sides[2] == Side::periodic});
        glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, draw.scene.depth_texture);
        const gl::Program& program = use_surface_program(draw, source, frame.world * Pose{{0, 0, frame.cell / 2}},
                                                         {frame.cells.x * frame.cell, frame.cells.y * frame.cell, 1});
        set_uniform(program, "water", fluid.surface.color, fluid.surface.clarity);
        glUniform1i(program.uniform("has_scene"), draw.scene.depth_texture != 0 ? 1 : 0);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }

private:
    FluidSolver::GlField normals_;
    gl::Texture texture_;
};

}  // namespace

extern const LayerType water_layer{
    .name = "water",
    .group = LayerGroup::surface,
    .outputs = surface_outputs,
    .is_in_effect = has_water,
    .make_gl = make_layer<GlWater>,
};

}  // namespace mote
