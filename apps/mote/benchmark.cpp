// `mote run --benchmark`: measures frame times that can be compared between machines.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "commands.hpp"
#include "demo/window.hpp"
#include "dropped_births.hpp"
#include "setup.hpp"
#include "terminal.hpp"

namespace mote::app {

void benchmark_command(const Arguments& arguments) {
    constexpr std::int64_t warm_up_frames = 10;
    const std::vector<Effect> effects = prepare_effects(arguments);
    std::optional<Window> window;
    try {
        window.emplace(arguments.picture.width, arguments.picture.height, Window::Purpose::benchmark);
    } catch (const WindowError& error) {
        fmt::print(stderr, "mote: {}, so frames are drawn but not shown\n", error.what());
    }
    const std::optional<Context> context = window ? Context::current() : context_for_drawing(effects, arguments);
    const RendererOptions& picture = arguments.picture;
    Renderer renderer(picture, context);
    std::vector<System> systems = start_systems(effects, arguments, context);
    const std::vector<System*> scene = make_scene(systems);
    // By default, timing starts once the continuous emitters have reached their steady particle count.
    double fill_time = 0;
    std::int64_t particles = 0;
    std::set<std::string_view> renderers;
    for (const Effect& effect : effects) {
        for (const Emitter& emitter : effect.emitters) {
            fill_time = std::max(
                fill_time, emitter.rate ? std::min(emitter.start + emitter.lifetime.max, 30.0) - effect.prewarm : 0);
        }
        particles += steady_particle_count(effect);
        for (const RendererKind kind : choose_renderers(effect, picture.renderer)) {
            constexpr std::array<std::string_view, 5> names{"", "splat", "points", "sprites", "none"};
            renderers.insert(names.at(static_cast<std::size_t>(kind)));
        }
    }
    std::ranges::for_each(systems, [&](System& system) { system.seek(arguments.time.value_or(fill_time)); });
    ProgressBar bar("Timing");

    // Time whole frames of one step each. The warm-up frames have negative numbers and are not recorded.
    const std::int64_t frames = arguments.frames.value_or(300);
    std::vector<double> times;
    Stopwatch watch;
    for (std::int64_t frame = -warm_up_frames; frame < frames; ++frame) {
        std::ranges::for_each(scene, [](System* each) { each->step(); });
        renderer.draw(scene);
        if (window) {
            renderer.present(window->framebuffer_size().x, window->framebuffer_size().y);
            window->swap_buffers();
            window->poll();
        }
        renderer.wait();
        if (const double lap = watch.lap(); frame >= 0) {
            times.push_back(lap);
        }
        bar.update(static_cast<double>(frame) / static_cast<double>(frames));
    }
    std::ranges::sort(times);
    erase_progress_bar();
    report_dropped_births(arguments, scene);

    const BackendStatus status = systems[0].backend();
    fmt::print(
        "effect    {}\nparticles {}\nbackend   {}: {} ({})\nOpenGL    {}\nrenderer  {}, {} filter, {}x{}\nframes    "
        "{}\n"
        "median    {:.3f} ms/frame\np99       {:.3f} ms/frame\n",
        arguments.effects[0].name, format_count(particles), status.name, status.device, status.detail,
        context ? context->info().renderer + ", " + context->info().version : "not used", fmt::join(renderers, " and "),
        effects[0].render.filter == Filter::nearest ? "nearest" : "bilinear", picture.width, picture.height,
        times.size(), times[times.size() / 2], times[(times.size() * 99 - 1) / 100]);
}

}  // namespace mote::app
