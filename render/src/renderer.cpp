#include <algorithm>

#include "frame/compositor.hpp"
#include "raster/view_uniforms.hpp"

namespace mote {

Renderer::Renderer(const RendererOptions& options, const std::optional<Context>& context)
    : compositor_(std::make_unique<Compositor>(options, context)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

View scene_view(std::span<System* const> systems) { return primary_system(systems).view(); }

void Renderer::draw(std::span<System* const> systems, const std::optional<View>& view) {
    if (view) {
        check_view(*view);
    }
    compositor_->draw(systems, view ? *view : scene_view(systems), {});
}

void Renderer::draw(System& system, const std::optional<View>& view) { draw(std::array{&system}, view); }

void Renderer::draw_at(std::span<System* const> systems, double seconds, const Progress& progress) {
    // Seek to the earliest step that still shows in trails or ribbons, and then draw every step from there on.
    const Effect& effect = primary_system(systems).effect();
    double memory = 0;
    for (const System* system : systems) {
        memory = std::max(memory, picture_memory(system->effect()));
    }
    const double rate = effect.step_rate;
    const double last = std::round(seconds * rate);
    const double first = std::max(last - std::ceil(memory * rate), 0.0);
    // Estimate the seek's share of the progress. Drawing a step takes about as long as simulating it.
    const double seek_fraction = (first + effect.prewarm * rate + 1) / (2 * last - first + effect.prewarm * rate + 1);
    for (std::size_t i = 0; i < systems.size(); ++i) {
        const auto report_seek = [&](double done) {
            progress((static_cast<double>(i) + done) / static_cast<double>(systems.size()) * seek_fraction);
        };
        systems[i]->seek(seconds >= 0 ? first / rate : seconds, progress ? Progress(report_seek) : Progress());
    }
    draw(systems);
    for (double step = first + 1; step <= last; ++step) {
        std::ranges::for_each(systems, [&](System* system) { system->seek(step / rate); });
        draw(systems);
        if (progress) {
            progress(seek_fraction + (1 - seek_fraction) * (step - first) / (last - first));
        }
    }
}

void Renderer::draw_at(System& system, double seconds, const Progress& progress) {
    draw_at(std::array{&system}, seconds, progress);
}

void Renderer::wait() { compositor_->wait(); }
const Image& Renderer::image() { return compositor_->output().image(); }
const LinearImage& Renderer::light() { return compositor_->output().light(); }
void Renderer::present(int width, int height) { compositor_->output().present(width, height); }
const RendererOptions& Renderer::options() const { return compositor_->options; }

}  // namespace mote
