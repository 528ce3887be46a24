// Sprites are textured quads. If any of a system's are blended by alpha, all are drawn together from far to near.
#include <fmt/format.h>

#include <algorithm>

#include "effect/queries.hpp"
#include "layers/depth_order.hpp"
#include "raster/canvas.hpp"

namespace mote {
namespace {

// A sorted draw reads each sprite's index from this attribute. It is 0 because a compatibility profile needs attribute
// 0 to be enabled.
constexpr GLuint index_attribute = 0;
// The number of vec4s in the shaders' SpriteInstance.
constexpr std::size_t instance_texels = 5;
constexpr std::size_t instance_bytes = instance_texels * 4 * sizeof(float);

// These bits choose a variant of the fragment shader, which leaves out what no sprite in the draw needs.
constexpr unsigned with_flipbooks = 1;
constexpr unsigned with_softness = 2;
constexpr unsigned with_host_textures = 4;
using Variants = std::array<gl::ProgramSource, 8>;

Variants variants_of(std::initializer_list<std::string_view> vertex_files) {
    Variants all;
    for (unsigned i = 0; i < all.size(); ++i) {
        all.at(i).vertex = gl::include(vertex_files);
        all.at(i).fragment = std::string((i & with_flipbooks) != 0 ? "#define FLIPBOOKS\n" : "") +
                             ((i & with_softness) != 0 ? "#define SOFT\n" : "") +
                             ((i & with_host_textures) != 0 ? "#define HOST_TEXTURES\n" : "") +
                             gl::include({"scene_depth.glsl", "sprites.frag"});
    }
    return all;
}

// Binds the host's textures and the scene's depth, and returns the variant of the shader that the jobs need.
unsigned bind_scene_textures(const GlDraw& draw) {
    unsigned variant = draw.scene.depth_texture != 0 ? with_softness : 0;
    gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, draw.scene.depth_texture);
    for (const Job& job : draw.list.jobs) {
        const EmitterPlan& emitter = draw.simulation.plan().emitters[job.emitter];
        variant |= emitter.columns * emitter.rows > 1 ? with_flipbooks : 0;
        if (const int host = emitter.host_texture; host >= 0) {
            const GLuint texture = draw.scene.textures.at(static_cast<std::size_t>(host));
            if (texture == 0) {
                throw InputError(fmt::format(
                    "a sprite uses the texture host:{0}, which the host has not given; set SceneView::textures[{0}]",
                    host));
            }
            gl::bind_texture(static_cast<gl::Unit>(static_cast<int>(gl::Unit::host0) + host), GL_TEXTURE_2D, texture);
            variant |= with_host_textures;
        }
    }
    return variant;
}

// Puts the program for one job in use, and tells it where the emitter's flipbook lies in the texture array.
const gl::Program& use_for_job(const GlDraw& draw, const gl::ProgramSource& source, const gl::TextureArray& textures,
                               const Job& job) {
    const gl::Program& program = draw.use(source, job.features);
    glUniform4fv(program.uniform("atlas"), 1, textures.atlas_of(draw.simulation.plan(), job.emitter).data());
    return program;
}

// Additive sprites need no sorting, so they are instanced directly from the streams.
void draw_unsorted(const GlDraw& draw, const gl::TextureArray& textures, unsigned variant) {
    static const Variants sources =
        variants_of({"sprite_instance.glsl", "make_sprite_instance.glsl", "sprite_corner.glsl", "sprites.vert"});
    for (const Job& job : draw.list.jobs) {
        draw.particles.for_each_range(
            job, use_for_job(draw, sources.at(variant), textures, job), 1, [](const SlotRange& range) {
                glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(range.count));
            });
    }
}

class GlSprites final : public GlLayer {
public:
    void prepare(const LayerInput& input) override {
        sorted_ = any_blended_by_alpha(input.simulation.plan().effect, input.list);
        if (sorted_) {
            order_.prepare(input);
        }
    }

    void draw(const GlDraw& draw) override {
        const Plan& plan = draw.simulation.plan();
        const gl::TextureArray& textures =
            draw.gl.texture_arrays.get(plan.textures, [&] { return gl::TextureArray(plan.textures); });
        textures.bind();
        const unsigned variant = bind_scene_textures(draw);
        sorted_ ? draw_sorted(draw, textures, variant) : draw_unsorted(draw, textures, variant);
    }

private:
    // Stores each slot's SpriteInstance by transform feedback, so that one draw can take all the emitters' sprites in
    // any order.
    void capture_instances(const GlDraw& draw, const gl::TextureArray& textures) {
        static const gl::ProgramSource source{
            .vertex = gl::include({"sprite_instance.glsl", "make_sprite_instance.glsl", "capture_sprites.vert"}),
            .captured = {"mote_sprite_centre", "mote_sprite_x_axis", "mote_sprite_y_axis", "mote_sprite_color",
                         "mote_sprite_atlas_grid"},
            .interleaved = true};
        instances_.reserve(draw.simulation.layout().slots * instance_bytes, GL_DYNAMIC_COPY);
        for (const Job& job : draw.list.jobs) {
            draw.particles.for_each_range(
                job, use_for_job(draw, source, textures, job), 0, [&](const SlotRange& range) {
                    gl::capture_into(instances_, job.base + range.first, range.count, instance_bytes);
                });
        }
    }

    void draw_sorted(const GlDraw& draw, const gl::TextureArray& textures, unsigned variant) {
        static const Variants sources =
            variants_of({"sprite_instance.glsl", "sprite_corner.glsl", "sorted_sprites.vert"});
        GLuint order = 0;
        {
            const GlContext::RasterizerDiscard discard(draw.gl);
            order = order_.finish(draw);
            capture_instances(draw, textures);
        }
        // Draw one instance for each entry of `order`, which replaces the streams as the only vertex input.
        draw.use(sources.at(variant));
        draw.gl.bind_buffer_texture(gl::Unit::sprite_instances, GL_RGBA32F, instances_,
                                    draw.simulation.layout().slots * instance_texels, "the sorted sprites");
        for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
            gl::bind_stream(stream, {}, 0, 0);
        }
        glBindBuffer(GL_ARRAY_BUFFER, order);
        glVertexAttribIPointer(index_attribute, 1, GL_UNSIGNED_INT, 0, nullptr);
        glVertexAttribDivisor(index_attribute, 1);
        glEnableVertexAttribArray(index_attribute);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(draw.list.live_slots()));
        glDisableVertexAttribArray(index_attribute);
        draw.gl.unbind_buffer_texture(gl::Unit::sprite_instances);
    }

    bool sorted_ = false;
    DepthOrder order_;
    gl::Buffer instances_;
};

class CpuSprites final : public CpuLayer {
public:
    void add_to(Canvas& canvas, const LayerInput& input, const float* depths) override {
        canvas.add_sprites(input.simulation.plan(), input.simulation.backend().host_slices(input.list), false,
                           input.view, depths);
    }
};

}  // namespace

extern const LayerType sprites_layer{
    .name = "sprites",
    .draws_emitter = [](const Emitter& /*emitter*/, RendererKind kind) { return kind == RendererKind::sprites; },
    .sorts_by_depth = true,
    .cpu_can_draw = can_rasterize_on_cpu,
    .cpu_tests_depth = true,
    .make_gl = make_layer<GlSprites>,
    .make_cpu = make_layer<CpuSprites>,
};

}  // namespace mote
