#include "frame/compositor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/memory.hpp"
#include "effect/queries.hpp"
#include "frame/surface_color.hpp"
#include "raster/view_uniforms.hpp"

namespace mote {
namespace {

const RendererOptions& validated(const RendererOptions& options, const std::optional<Context>& context) {
    constexpr int max_side = 16384;
    if (options.width < 1 || options.height < 1 || options.width > max_side || options.height > max_side) {
        throw InputError(fmt::format("a picture must be from 1 to {} pixels a side, not {} x {}", max_side,
                                     options.width, options.height));
    }
    if (options.post != PostChain::automatic && options.post != PostChain::cpu && options.post != PostChain::gl) {
        throw InputError(
            fmt::format("{} is not a post chain; use one of PostChain's enumerators", static_cast<int>(options.post)));
    }
    if (options.post == PostChain::gl && !context) {
        throw InputError("the GL post chain needs a context; give the renderer one, or use PostChain::cpu");
    }
    return options;
}

}  // namespace

System& primary_system(std::span<System* const> systems) {
    if (systems.empty() || std::ranges::count(systems, nullptr) != 0) {
        throw InputError("a picture needs at least one system, and none may be null");
    }
    const auto found = std::ranges::find_if(systems, has_terrain, &System::effect);
    return found != systems.end() ? **found : *systems[0];
}

Compositor::Compositor(const RendererOptions& requested, const std::optional<Context>& context)
    : options(validated(requested, context)),
      gl_(context ? context->gl() : nullptr),
      splats_(static_cast<std::size_t>(options.width), static_cast<std::size_t>(options.height)),
      post_(options, gl_) {}

// Moves the layers that last drew each system to its place in the list, so that it keeps its ribbons when other systems
// come and go.
void Compositor::match_layers(std::span<System* const> systems) {
    systems_.resize(std::max(systems_.size(), systems.size()));
    for (std::size_t i = 0; i < systems.size(); ++i) {
        const auto follows_it = [&](const std::unique_ptr<SystemLayers>& layers) {
            return layers && layers->follows(systems[i]->simulation());
        };
        if (!follows_it(systems_[i])) {
            if (const auto found = std::ranges::find_if(systems_, follows_it); found != systems_.end()) {
                std::swap(systems_[i], *found);
            }
        }
    }
    systems_.resize(systems.size());
}

// Brings each system's layers up to date, and plans the frame.
const FramePlan& Compositor::plan(std::span<System* const> systems, const View& view, const DataOutput& data) {
    match_layers(systems);
    frame_.clear();
    for (std::size_t i = 0; i < systems.size(); ++i) {
        Simulation& simulation = systems[i]->simulation();
        records::ViewUniforms uniforms =
            make_view_uniforms(view, splats_.width, splats_.height, simulation.plan().effect.render, 0);
        uniforms.output_kind = data.output_kind;
        uniforms.output_scale = data.scale;
        uniforms.output_depth = data.depth;
        if (!systems_[i]) {
            systems_[i] = std::make_unique<SystemLayers>(gl_);
        }
        systems_[i]->update(simulation, uniforms, options.renderer);
        frame_.add(*systems_[i]);
    }
    using Driver = FrameRequest::Driver;
    const Driver driver = !gl_ ? Driver::none : gl_->info.software ? Driver::software : Driver::hardware;
    return frame_.plan(
        {.driver = driver, .post = options.post, .renderer = options.renderer, .output_kind = data.output_kind});
}

void Compositor::draw(std::span<System* const> systems, const View& view, const DataOutput& data) {
    const Simulation& primary = primary_system(systems).simulation();
    const FramePlan& plan = this->plan(systems, view, data);
    const RenderSettings& settings = primary.plan().effect.render;
    if (plan.uses(Route::gl) && !gl_) {
        throw InputError(
            "this picture needs a renderer with an OpenGL context: only splats, and on the cpu backend ribbons and "
            "sprites that face the camera, are drawn without one");
    }

    // Draw the light by each route that the plan uses. A draw that failed may have left its splats behind.
    splats_.clear();
    const GLuint splat_buffer = frame_.splat(splats_);
    splats_.finish();
    std::optional<GlContext::StateGuard> guard;
    if (plan.uses(Route::gl) || plan.post_on_gl) {
        guard.emplace(*gl_);
    }
    frame_.prepare();
    const bool with_surface = data.output_kind == records::OUTPUT_LIGHT && needs_surface_color(systems, settings);
    const bool on_host = plan.uses(Route::cpu) || (plan.uses(Route::gl) && !plan.post_on_gl);
    const DrawnLight drawn = on_host ? host_images(with_surface) : DrawnLight{};
    if (guard) {
        draw_with_gl(plan, settings, with_surface);
    }
    if (plan.uses(Route::cpu)) {
        draw_with_cpu(plan, drawn);
    }

    // Run the post chain, which fades the trails by the time since the last picture.
    std::uint64_t revision = 0;
    for (System* system : systems) {
        revision += system->simulation().revision();
    }
    const double seconds =
        trails_.advance({primary.run_id(), revision, primary.time(), view, settings.trails > 0, plan.post_on_gl});
    const PostSettings post(data.output_kind == records::OUTPUT_LIGHT ? settings : RenderSettings{}, splats_.height,
                            options.transparent, seconds);
    if (plan.post_on_gl) {
        post_.run_on_gl(post, splats_, splat_buffer, *light_);
    } else {
        post_.run_on_cpu(post, splats_, drawn);
    }
}

// Returns images of the picture's size in the host's memory. Their contents are left from an earlier frame.
DrawnLight Compositor::host_images(bool with_surface) {
    resize_on_huge_pages(host_light_, 4 * splats_.width * splats_.height);
    resize_on_huge_pages(host_surface_, with_surface ? host_light_.size() : 0);
    return {host_light_.data(), with_surface ? host_surface_.data() : nullptr};
}

// Clears the light buffer and draws the GL steps into it. Reads back whatever the CPU needs afterwards.
void Compositor::draw_with_gl(const FramePlan& plan, const RenderSettings& daylight, bool with_surface) {
    LightBuffer& light = light_ ? *light_ : light_.emplace(splats_.width, splats_.height);
    light.begin(plan.has_opaque, with_surface);
    FrameExecutor::GlSettings settings{*gl_, {}, &daylight};
    frame_.draw_with_gl(LayerGroup::opaque, settings);
    settings.scene.depth_texture = plan.has_opaque ? light.copy_depth() : 0;
    frame_.draw_with_gl(LayerGroup::surface, settings);
    frame_.draw_with_gl(LayerGroup::particles, settings);
    light.end();
    if (plan.has_opaque && plan.uses(Route::cpu)) {
        light.read_depth(host_depths_);
    }
    if (!plan.post_on_gl) {
        light.target.read(host_light_, false);
        if (with_surface) {
            light.surface()->read(host_surface_, false);
        }
    }
}

// Rasterises the CPU steps into `drawn`, over anything that GL has drawn.
void Compositor::draw_with_cpu(const FramePlan& plan, const DrawnLight& drawn) {
    Canvas& canvas = canvas_ ? *canvas_ : canvas_.emplace(splats_.width, splats_.height, options.threads);
    canvas.clear();
    frame_.draw_with_cpu(canvas, plan.has_opaque ? host_depths_.data() : nullptr);
    canvas.draw(drawn, !plan.uses(Route::gl));
}

void Compositor::wait() const {
    if (gl_) {
        gl_->check_current();
        glFinish();
    }
}

}  // namespace mote
