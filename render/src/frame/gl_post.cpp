#include "frame/gl_post.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "portable/scalar.hpp"

namespace mote {
namespace {

using gl::Unit;

// Runs the current filter, and blends as target = output * source_weight + target * target_weight. `source_weight` must
// be either 1 or 1 - target_weight.
void draw_fullscreen(float source_weight = 1, float target_weight = 0) {
    source_weight == 1 && target_weight == 0 ? glDisable(GL_BLEND) : glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendColor(0, 0, 0, target_weight);
    glBlendFunc(source_weight == 1 ? GL_ONE : GL_ONE_MINUS_CONSTANT_ALPHA, GL_CONSTANT_ALPHA);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    // Unbind the inputs, because the next filter may draw into them.
    gl::bind_texture(Unit::source, GL_TEXTURE_2D, 0);
    gl::bind_texture(Unit::bloom, GL_TEXTURE_2D, 0);
}

}  // namespace

GlPost::GlPost(std::shared_ptr<GlContext> gl, std::size_t width, std::size_t height)
    : gl_(std::move(gl)), width_(width), height_(height) {}

// Puts a filter's program in use, compiling it the first time, and binds its target.
const gl::Program& GlPost::begin(Filter filter, const gl::RenderTarget& target) {
    static constexpr std::array names{"RESOLVE", "BLUR", "DOWNSAMPLE", "UPSAMPLE", "COMPOSITE", "TONE_MAP"};
    const gl::Program*& program = programs_.at(static_cast<std::size_t>(filter));
    if (program == nullptr) {
        program = &gl_->program(
            {gl::include({"fullscreen.vert"}),
             fmt::format("#define {}\n", names.at(static_cast<std::size_t>(filter))) + gl::include({"post.frag"})});
    }
    program->use();
    target.bind();
    glUniform2i(program->uniform("target_size"), target.width, target.height);
    glBindVertexArray(gl_->empty_vertex_array);
    return *program;
}

// Uploads a splat image into the bound texture and adds it to the light. `pixels` is null if the image is in the bound
// unpack buffer.
void GlPost::resolve(const gl::RenderTarget& light, const void* pixels) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0,
                    static_cast<GLsizei>(scalar::splat_stride(static_cast<std::uint32_t>(width_))), light.height + 2,
                    GL_RG_INTEGER, GL_UNSIGNED_INT, pixels);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl_->set_draw_block(nullptr, 0);
    begin(Filter::resolve, light);
    draw_fullscreen(1, 1);
}

void GlPost::bind_splats() {
    const bool is_new = !splats_;
    gl::bind_texture(Unit::splats, GL_TEXTURE_2D, is_new ? splats_.emplace() : *splats_);
    if (is_new) {
        gl::allocate_texture(*splats_, static_cast<GLsizei>(scalar::splat_stride(static_cast<std::uint32_t>(width_))),
                             static_cast<GLsizei>(height_ + 2), GL_RG32UI);
    }
}

void GlPost::add_splats(const gl::RenderTarget& light, GLuint buffer) {
    bind_splats();
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    resolve(light, nullptr);
}

void GlPost::add_splats(const gl::RenderTarget& light, SplatImage& image) {
    for (std::size_t accumulator = 0; accumulator < image.used_accumulators; ++accumulator) {
        bind_splats();
        resolve(light, image.accumulator(accumulator).pixels());
    }
    image.clear();
}

const gl::RenderTarget& GlPost::blur(const PostSettings& post_settings, const gl::RenderTarget& from,
                                     const gl::RenderTarget& to, bool horizontal) {
    gl_->set_draw_block(post_settings.blur.data(), sizeof post_settings.blur);
    const gl::Program& program = begin(Filter::blur, to);
    gl::bind_texture(Unit::source, GL_TEXTURE_2D, from.texture);
    glUniform2i(program.uniform("blur_axis"), horizontal ? 1 : 0, horizontal ? 0 : 1);
    glUniform1i(program.uniform("taps"), static_cast<GLint>(post_settings.taps));
    draw_fullscreen();
    return to;
}

// Downsamples the light into ever smaller levels, and then upsamples and adds them, which leaves the weighted sum of
// all levels in level 0.
void GlPost::bloom(const PostSettings& post_settings, const gl::RenderTarget& light,
                   std::vector<gl::RenderTarget>& levels) {
    for (std::size_t level = 0; level < post_settings.levels; ++level) {
        if (levels.size() == level) {
            const gl::RenderTarget& last = level == 0 ? light : levels.back();
            levels.push_back(gl::RenderTarget(halved(static_cast<std::size_t>(last.width)),
                                              halved(static_cast<std::size_t>(last.height)), GL_RGBA32F));
        }
        begin(Filter::downsample, levels[level]);
        gl::bind_texture(Unit::source, GL_TEXTURE_2D, (level == 0 ? light : levels[level - 1]).texture);
        draw_fullscreen();
    }
    for (std::size_t level = post_settings.levels - 1; level-- > 0;) {
        const gl::Program& program = begin(Filter::upsample, levels[level]);
        gl::bind_texture(Unit::bloom, GL_TEXTURE_2D, levels[level + 1].texture);
        glUniform2f(program.uniform("mix_weights"), 0, post_settings.weight_below(level + 1));
        draw_fullscreen(1, post_settings.bloom.at(level));
    }
}

// Applies horizontal blur, trails, bloom and vertical blur, in that order. Returns the full-size result, and leaves the
// bloom in the chain's first level.
const gl::RenderTarget& GlPost::filter(const PostSettings& post_settings, const gl::RenderTarget& image, Chain& chain) {
    const gl::RenderTarget* sharp = &image;
    gl_->set_draw_block(nullptr, 0);
    if (post_settings.blurs()) {
        sharp = &blur(post_settings, image, full_size(chain.blurred), true);
    }
    if (post_settings.trails) {
        const gl::RenderTarget* current = std::exchange(sharp, &full_size(chain.trails));
        glUniform2f(begin(Filter::composite, *sharp).uniform("mix_weights"), 1, 0);
        gl::bind_texture(Unit::source, GL_TEXTURE_2D, current->texture);
        draw_fullscreen(1 - post_settings.persistence, post_settings.persistence);
    }
    if (post_settings.blooms()) {
        bloom(post_settings, *sharp, chain.bloom_levels);
    }
    return post_settings.blurs() ? blur(post_settings, *sharp, image, false) : *sharp;
}

// Runs the program in use, which is one of the two that mix a result of filter() with its bloom.
void GlPost::mix_in_bloom(const gl::Program& program, const PostSettings& post_settings, const gl::RenderTarget& sharp,
                          const Chain& chain) {
    gl::bind_texture(Unit::source, GL_TEXTURE_2D, sharp.texture);
    gl::bind_texture(Unit::bloom, GL_TEXTURE_2D, (post_settings.blooms() ? chain.bloom_levels[0] : sharp).texture);
    glUniform2f(program.uniform("mix_weights"), post_settings.sharp_weight,
                post_settings.blooms() ? post_settings.weight_below(0) : 0);
    draw_fullscreen();
}

const gl::RenderTarget& GlPost::full_size(std::optional<gl::RenderTarget>& cached) const {
    return cached ? *cached : cached.emplace(width_, height_, GL_RGBA32F);
}

void GlPost::run(const PostSettings& post_settings, const LightBuffer& light, const gl::RenderTarget& picture,
                 const gl::RenderTarget* linear) {
    filtered_surface_ = light.surface() != nullptr ? &filter(post_settings, *light.surface(), surface_chain_) : nullptr;
    if (filtered_surface_ != nullptr && post_settings.blooms()) {
        const gl::RenderTarget& sharp = *std::exchange(filtered_surface_, &full_size(bloomed_surface_));
        mix_in_bloom(begin(Filter::composite, *filtered_surface_), post_settings, sharp, surface_chain_);
    }
    const gl::RenderTarget& sharp = filter(post_settings, light.target, light_chain_);
    if (linear != nullptr) {
        mix_in_bloom(begin(Filter::composite, *linear), post_settings, sharp, light_chain_);
    }
    gl_->set_draw_block(&post_settings.tone_mapping, sizeof post_settings.tone_mapping);
    const gl::Program& program = begin(Filter::tone_map_and_encode, picture);
    glUniform1i(program.uniform("has_surface_color"), filtered_surface_ != nullptr ? 1 : 0);
    gl::bind_texture(Unit::surface_color, GL_TEXTURE_2D,
                     (filtered_surface_ != nullptr ? *filtered_surface_ : sharp).texture);
    mix_in_bloom(program, post_settings, sharp, light_chain_);
    gl::bind_texture(Unit::surface_color, GL_TEXTURE_2D, 0);
    glBindVertexArray(0);
}

}  // namespace mote
