#include <fmt/core.h>

#include <algorithm>
#include <mote/renderer.hpp>

#include "cpu/cpu_backend.hpp"
#include "cuda/device.hpp"
#include "draw/gl_post.hpp"
#include "draw/painter.hpp"
#include "picture/cpu_post.hpp"

namespace mote {
namespace {

const RendererOptions& checked(const RendererOptions& options, const std::optional<Context>& context) {
    constexpr int largest = 16384;
    if (options.width < 1 || options.height < 1 || options.width > largest || options.height > largest) {
        throw InputError(fmt::format("a picture is from 1 to {} pixels a side, not {} x {}", largest, options.width,
                                     options.height));
    }
    if (options.post == PostChain::gl && !context) {
        throw InputError("the GL post chain needs a context");
    }
    return options;
}

// GL's rows run from the bottom.
template <class Sample>
void read_surface(const gl::Surface& surface, GLenum type, std::vector<Sample>& rgba, bool flip) {
    const auto row = 4 * static_cast<std::ptrdiff_t>(surface.width);
    rgba.resize(static_cast<std::size_t>(row * surface.height));
    surface.bind();
    glReadPixels(0, 0, surface.width, surface.height, GL_RGBA, type, rgba.data());
    for (std::ptrdiff_t y = 0; flip && y < surface.height / 2; ++y) {
        std::swap_ranges(rgba.begin() + y * row, rgba.begin() + (y + 1) * row, rgba.end() - (y + 1) * row);
    }
}

}  // namespace

class Renderer::Implementation {
public:
    Implementation(const RendererOptions& wanted, const std::optional<Context>& context)
        : options(checked(wanted, context)),
          gl_(context ? context->gl() : nullptr),
          width_(static_cast<std::size_t>(options.width)),
          height_(static_cast<std::size_t>(options.height)),
          splats_(width_, height_) {
        image_.width = linear_.width = options.width;
        image_.height = linear_.height = options.height;
    }

    void draw(Simulation& simulation, const View& view) {
        const Still still = simulation.still();
        const RenderSettings& settings = simulation.plan().effect.render;
        const records::LensRecord lens = make_lens(view, width_, height_, settings, still.lead);
        cast_.sort_out(simulation, still.pass, options.renderer);
        auto* cpu = dynamic_cast<CpuBackend*>(&simulation.backend());
        auto* cuda = dynamic_cast<CudaBackend*>(&simulation.backend());
        const bool gl_splats = cpu == nullptr && cuda == nullptr;
        const bool painted = !cast_.points.empty() || !cast_.sprites.empty() || !cast_.ribbons.empty() ||
                             (gl_splats && !cast_.splats.empty());
        if (painted && !gl_) {
            throw InputError("points, sprites and ribbons need a renderer with an OpenGL context");
        }
        choose_post(simulation, cpu != nullptr);

        GLuint splat_buffer = 0;
        if (cpu != nullptr && !cast_.splats.empty()) {
            cpu->splat(cast_.pass(cast_.splats), lens, splats_);
        } else if (cuda != nullptr && !cast_.splats.empty()) {
            splat_buffer = cuda->splat(cast_.pass(cast_.splats), lens);
            if (splat_buffer == 0 || !on_gl_) {
                cuda->download(splats_);
            }
        }
        std::optional<Gl::Guest> guest;
        if (painted || on_gl_) {
            guest.emplace(*gl_);
            paint(simulation, lens, gl_splats);
        }
        if (cuda != nullptr) {
            cuda->release();
        }
        const Recipe recipe(settings, height_, options.transparent, seconds_since_last(simulation, view));
        background_ = recipe.film.background;
        on_gl_ ? develop_on_gl(recipe, splat_buffer) : develop_on_cpu(recipe, painted);
        image_read_ = light_read_ = false;
    }

    void wait() const {
        if (gl_) {
            glFinish();
        }
    }

    const Image& image() {
        if (on_gl_ && !std::exchange(image_read_, true)) {
            const Gl::Guest guest(*gl_);
            read_surface(*picture_, GL_UNSIGNED_BYTE, image_.rgba, true);
        }
        image_.rgba.resize(4 * width_ * height_);
        return image_;
    }

    const LinearImage& light() {
        if (!options.keep_light) {
            throw InputError("light() needs a renderer made with keep_light");
        }
        linear_.rgba.resize(4 * width_ * height_);
        if (std::exchange(light_read_, true)) {
            return linear_;
        }
        if (on_gl_) {
            const Gl::Guest guest(*gl_);
            read_surface(*linear_surface_, GL_FLOAT, linear_.rgba, true);
        }
        for (std::size_t i = 0; i < linear_.rgba.size() && !options.transparent; i += 4) {
            const float uncovered = 1 - std::exchange(linear_.rgba[i + 3], 1.0F);
            linear_.rgba[i] += background_.x * uncovered;
            linear_.rgba[i + 1] += background_.y * uncovered;
            linear_.rgba[i + 2] += background_.z * uncovered;
        }
        return linear_;
    }

    void present(int width, int height) {
        if (!gl_) {
            throw InputError("present() needs a renderer with an OpenGL context");
        }
        const Gl::Guest guest(*gl_);
        const gl::Surface& picture = surface(picture_, GL_RGBA8);
        if (!on_gl_) {
            gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, picture.texture);
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, picture.width, picture.height, GL_RGBA, GL_UNSIGNED_BYTE,
                            image().rgba.data());
            glBindTexture(GL_TEXTURE_2D, 0);
        }
        picture.bind();
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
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

    const RendererOptions options;

private:
    const gl::Surface& surface(std::optional<gl::Surface>& slot, GLenum format) const {
        return slot ? *slot : slot.emplace(width_, height_, format);
    }

    // The chain stays where the light is, and out of software GL. It depends on the effect, not on what is alive,
    // because each chain keeps its own trails.
    void choose_post(const Simulation& simulation, bool on_cpu) {
        if (std::exchange(revision_, simulation.revision()) != simulation.revision()) {
            const bool on_gl =
                options.post == PostChain::automatic
                    ? gl_ && !gl_->info.software && (!on_cpu || needs_gl(simulation.plan().effect, options.renderer))
                    : options.post == PostChain::gl;
            edited_ = true;
            run_ = std::exchange(on_gl_, on_gl) == on_gl ? run_ : 0;
        }
    }

    // Trails start afresh when time goes back, and when a paused picture changes.
    double seconds_since_last(const Simulation& simulation, const View& view) {
        const double seconds = simulation.time() - std::exchange(time_, simulation.time());
        const bool same_run = std::exchange(run_, simulation.run()) == simulation.run();
        const bool moved = std::exchange(view_, view) != view;
        const bool changed = std::exchange(edited_, false) || moved;
        const bool trailed = std::exchange(trailed_, simulation.plan().effect.render.trails > 0);
        return same_run && trailed && (seconds > 0 || (seconds == 0 && !changed)) ? seconds : forever;
    }

    void paint(Simulation& simulation, const records::LensRecord& lens, bool splats_too) {
        // Full floats: half floats stop counting when many dim particles add up.
        surface(light_, GL_RGBA32F).bind();
        constexpr std::array<float, 4> dark{};
        glClearBufferfv(GL_COLOR, 0, dark.data());
        (painter_ ? *painter_ : painter_.emplace(gl_, options.exact_order))
            .draw(simulation, cast_, lens, splats_too, {});
    }

    void develop_on_gl(const Recipe& recipe, GLuint splat_buffer) {
        GlPost& post = gl_post_ ? *gl_post_ : gl_post_.emplace(gl_, width_, height_);
        splat_buffer != 0 ? post.add_splats(*light_, splat_buffer) : post.add_splats(*light_, splats_);
        post.run(recipe, *light_, surface(picture_, GL_RGBA8),
                 options.keep_light ? &surface(linear_surface_, GL_RGBA32F) : nullptr);
    }

    void develop_on_cpu(const Recipe& recipe, bool painted) {
        if (painted) {
            read_surface(*light_, GL_FLOAT, painted_, false);
        }
        image_.rgba.resize(4 * width_ * height_);
        linear_.rgba.resize(options.keep_light ? image_.rgba.size() : 0);
        (cpu_post_ ? *cpu_post_ : cpu_post_.emplace(width_, height_, options.threads))
            .run(recipe, splats_, painted ? painted_.data() : nullptr, image_, options.keep_light ? &linear_ : nullptr);
    }

    std::shared_ptr<Gl> gl_;
    std::size_t width_;
    std::size_t height_;
    Cast cast_;
    SplatImage splats_;
    std::optional<Painter> painter_;
    std::optional<CpuPost> cpu_post_;
    std::optional<GlPost> gl_post_;
    std::optional<gl::Surface> light_;
    std::optional<gl::Surface> picture_;
    std::optional<gl::Surface> linear_surface_;
    std::vector<float> painted_;
    Image image_;
    LinearImage linear_;
    records::vec3 background_{};
    bool on_gl_ = false;
    bool image_read_ = true;
    bool light_read_ = true;

    // The last draw.
    std::uint64_t revision_ = 0;
    std::uint64_t run_ = 0;
    double time_ = 0;
    View view_;
    bool edited_ = false;
    bool trailed_ = false;
};

Renderer::Renderer(const RendererOptions& options, const std::optional<Context>& context)
    : implementation_(std::make_unique<Implementation>(options, context)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

void Renderer::draw(System& system, const std::optional<View>& view) {
    if (view) {
        check_view(*view);
    }
    implementation_->draw(system.simulation(), view ? *view : system.view());
}

void Renderer::draw_at(System& system, double seconds, const Progress& progress) {
    const Effect& effect = system.effect();
    // After this many time constants, a trail a thousand times brighter than white has faded to about white's tenth.
    double memory = 9 * effect.render.trails;
    for (const Emitter& emitter : effect.emitters) {
        memory = std::max(memory, emitter.ribbon.duration);
    }
    const double rate = effect.step_rate;
    const double last = std::round(seconds * rate);
    const double first = std::max(last - std::ceil(memory * rate), 0.0);
    // Drawing a step takes about as long again as simulating it.
    const double seeking = (first + effect.prewarm * rate + 1) / (2 * last - first + effect.prewarm * rate + 1);
    system.seek(seconds >= 0 ? first / rate : seconds,
                progress ? Progress([&](double done) { progress(done * seeking); }) : Progress());
    draw(system);
    for (double step = first + 1; step <= last; ++step) {
        system.step();
        draw(system);
        if (progress) {
            progress(seeking + (1 - seeking) * (step - first) / (last - first));
        }
    }
}

void Renderer::wait() { implementation_->wait(); }
const Image& Renderer::image() { return implementation_->image(); }
const LinearImage& Renderer::light() { return implementation_->light(); }
void Renderer::present(int width, int height) { implementation_->present(width, height); }
const RendererOptions& Renderer::options() const { return implementation_->options; }

}  // namespace mote
