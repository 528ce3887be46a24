#include "frame/post_processor.hpp"

#include <algorithm>

namespace mote {
namespace {

void composite_over(const records::vec3& background, std::vector<float>& rgba) {
    for (std::size_t i = 0; i < rgba.size(); i += 4) {
        const float uncovered = 1 - std::exchange(rgba[i + 3], 1.0F);
        rgba[i] += background.x * uncovered;
        rgba[i + 1] += background.y * uncovered;
        rgba[i + 2] += background.z * uncovered;
    }
}

}  // namespace

PostProcessor::PostProcessor(const RendererOptions& options, std::shared_ptr<GlContext> gl)
    : options_(options),
      gl_(std::move(gl)),
      width_(static_cast<std::size_t>(options.width)),
      height_(static_cast<std::size_t>(options.height)) {
    image_.width = linear_.width = options.width;
    image_.height = linear_.height = options.height;
}

void PostProcessor::record_new_picture(const PostSettings& settings, bool on_gl) {
    background_ = settings.tone_mapping.background;
    on_gl_ = on_gl;
    image_is_current_ = light_is_current_ = false;
}

void PostProcessor::run_on_cpu(const PostSettings& settings, SplatImage& splats, const DrawnLight& drawn) {
    record_new_picture(settings, false);
    image_.rgba.resize(4 * width_ * height_);
    resize_on_huge_pages(linear_.rgba, options_.keep_light ? image_.rgba.size() : 0);
    CpuPost& post = cpu_post_ ? *cpu_post_ : cpu_post_.emplace(width_, height_, options_.threads);
    post.run(settings, splats, drawn, image_, options_.keep_light ? &linear_ : nullptr);
}

void PostProcessor::run_on_gl(const PostSettings& settings, SplatImage& splats, GLuint splat_buffer,
                              const LightBuffer& light) {
    GlPost& post = gl_post_ ? *gl_post_ : gl_post_.emplace(gl_, width_, height_);
    splat_buffer != 0 ? post.add_splats(light.target, splat_buffer) : post.add_splats(light.target, splats);
    post.run(settings, light, target(picture_, GL_RGBA8),
             options_.keep_light ? &target(linear_target_, GL_RGBA32F) : nullptr);
    record_new_picture(settings, true);
}

const Image& PostProcessor::image() {
    if (on_gl_ && !std::exchange(image_is_current_, true)) {
        const GlContext::StateGuard guard(*gl_);
        picture_->read(image_.rgba, true);
    }
    image_.rgba.resize(4 * width_ * height_);
    return image_;
}

const LinearImage& PostProcessor::light() {
    if (!options_.keep_light) {
        throw InputError("light() needs a renderer made with keep_light; set RendererOptions::keep_light");
    }
    linear_.rgba.resize(4 * width_ * height_);
    if (std::exchange(light_is_current_, true)) {
        return linear_;
    }
    if (on_gl_) {
        const GlContext::StateGuard guard(*gl_);
        linear_target_->read(linear_.rgba, true);
        gl_post_->surface() != nullptr ? gl_post_->surface()->read(linear_.surface, true) : linear_.surface.clear();
    }
    if (!options_.transparent) {
        composite_over(background_, linear_.rgba);
        composite_over(background_, linear_.surface);
    }
    return linear_;
}

void PostProcessor::present(int width, int height) {
    if (!gl_) {
        throw InputError("present() needs a renderer with an OpenGL context; pass a Context to its constructor");
    }
    const GlContext::StateGuard guard(*gl_);
    const gl::RenderTarget& picture = target(picture_, GL_RGBA8);
    if (!on_gl_) {
        gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, picture.texture);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, picture.width, picture.height, GL_RGBA, GL_UNSIGNED_BYTE,
                        image().rgba.data());
        glBindTexture(GL_TEXTURE_2D, 0);
    }
    picture.bind();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    // Letterbox the picture. One from the CPU has its top row first, so the blit flips it.
    const double scale = std::min(1.0 * width / picture.width, 1.0 * height / picture.height);
    const auto left = static_cast<GLint>((width - picture.width * scale) / 2);
    const auto bottom = static_cast<GLint>((height - picture.height * scale) / 2);
    if (left != 0 || bottom != 0) {
        constexpr std::array<float, 4> black{0, 0, 0, 1};
        glClearBufferfv(GL_COLOR, 0, black.data());
    }
    glBlitFramebuffer(0, on_gl_ ? 0 : picture.height, picture.width, on_gl_ ? picture.height : 0, left, bottom,
                      width - left, height - bottom, GL_COLOR_BUFFER_BIT, scale == 1 ? GL_NEAREST : GL_LINEAR);
}

const gl::RenderTarget& PostProcessor::target(std::optional<gl::RenderTarget>& cached, GLenum format) const {
    return cached ? *cached : cached.emplace(width_, height_, format);
}

}  // namespace mote
