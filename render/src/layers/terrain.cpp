// Terrain is the one kind of collider that Mote draws: a lit height field, which writes depth.
#include "effect/queries.hpp"
#include "layers/surfaces.hpp"

namespace mote {
namespace {

// Binds a height field as a texture, which is uploaded the first time and then shared through the context.
void bind_heights(GlContext& gl, const std::shared_ptr<const Asset>& asset) {
    const gl::Texture& heights = gl.asset_textures.get({&asset, 1}, [&] {
        gl::Texture texture;
        gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, texture);
        upload_surface_texture(GL_R32F, GL_RED, GL_FLOAT, asset->grid.columns, asset->grid.rows, asset->words.data(),
                               {});
        return texture;
    });
    gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, heights);
}

class GlTerrain final : public GlLayer {
public:
    void draw(const GlDraw& draw) override {
        static const gl::ProgramSource source = surface_source("terrain.glsl");
        const Plan& plan = draw.simulation.plan();
        for (std::size_t i = 0; i < plan.colliders.size(); ++i) {
            const Collider& collider = plan.effect.colliders[i];
            const auto* terrain = std::get_if<Terrain>(&collider.type);
            if (terrain == nullptr) {
                continue;
            }
            const std::shared_ptr<const Asset>& heights = plan.colliders[i].heights.asset;
            bind_heights(draw.gl, heights);
            const Moment now = draw.simulation.moment();
            const dvec3 size = to_glm(terrain->size);
            const Pose corner = (collider.space == Space::local ? now.pose : Pose{}) *
                                Pose{now.value(collider.position) - size * dvec3(0.5, 0, 0.5)};
            const gl::Program& program = use_surface_program(draw, source, corner, size);
            set_uniform(program, "local_sun",
                        glm::conjugate(corner.rotation) * sun_direction(draw.daylight) * (size.x / size));
            set_uniform(program, "sand", to_glm(terrain->sand));
            set_uniform(program, "grass", to_glm(terrain->grass));
            set_uniform(program, "rock", to_glm(terrain->rock));
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(2 * heights->grid.columns),
                                  static_cast<GLsizei>(heights->grid.rows - 1));
        }
    }
};

}  // namespace

extern const LayerType terrain_layer{
    .name = "terrain",
    .group = LayerGroup::opaque,
    .outputs = surface_outputs,
    .is_in_effect = has_terrain,
    .make_gl = make_layer<GlTerrain>,
};

}  // namespace mote
