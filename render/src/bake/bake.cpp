// Runs a bake: chooses the camera, steps the effect, draws each frame and hands it to the Flipbook.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "bake/empty_cause.hpp"
#include "bake/flipbook.hpp"
#include "bake/framing.hpp"
#include "bake/motion.hpp"
#include "bake/surface_motion.hpp"
#include "effect/queries.hpp"
#include "frame/compositor.hpp"
#include "plan/camera.hpp"
#include "simulation/simulation.hpp"

namespace mote {
namespace baking {
namespace {

constexpr int shutter_samples = 8;

// Returns half the view's height at the distance of its target, in world units.
double half_height_at_target(const View& view) {
    return ViewAxes(view).half_height *
           (view.projection == Projection::perspective ? glm::distance(to_glm(view.position), to_glm(view.target)) : 1);
}

// Runs `work` and adds its wall-clock time to `seconds`.
template <class Work>
void timed(double& seconds, const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Advances a Playback and draws its frames. A tile is drawn with a margin, and whatever spills into the margin is
// wrapped around to the opposite side.
class FrameRenderer {
public:
    FrameRenderer(const BakeOptions& options, Playback& playback, BakeReport& report,
                  const std::optional<Context>& context)
        : options_(options),
          playback_(playback),
          report_(report),
          effect_(playback.systems()[0]->effect()),
          width_(options.width - 2 * options.gutter.value_or(0)),
          height_(options.height - 2 * options.gutter.value_or(0)),
          margin_(options.tile ? std::min(width_, height_) / 8 : 0),
          view_(report.view),
          light_compositor_(renderer_options(), context),
          data_compositor_(renderer_options(), context) {
        view_.height *= (height_ + 2.0 * margin_) / height_;
        if (options.motion) {
            tracker_.emplace(
                playback.systems()[0]->simulation().plan(),
                FootprintView{view_, width_ + 2 * margin_, height_ + 2 * margin_, options.renderer, 1 / options.fps},
                margin_, options.system.threads);
        }
    }

    // Returns one frame. Frames must be asked for in order, from 0. A frame's motion leads to the frame after it, so
    // that one is drawn ahead.
    Frame render(int number) {
        if (number == 0) {
            warm_up();
        }
        Frame frame = ahead_ ? std::move(*ahead_) : draw_frame(number);
        if (tracker_) {
            ahead_ = draw_frame(number + 1);
            frame.motion = std::move(last_motion_);
            if (has_surface()) {
                timed(report_.drawing,
                      [&] { add_surface_motion(frame, ahead_->light, has_water(effect_), options_.tile); });
            }
        }
        return frame;
    }

private:
    // The range of heights that can be drawn, as a multiple of the view's height.
    static constexpr double height_range = 4;

    // Builds up trails and ribbons, and their motion, through the frames that would come before the first.
    void warm_up() {
        for (auto number = static_cast<int>(playback_.time() * options_.fps); number < 0; ++number) {
            advance_to((number + options_.motion_blur / 2) / options_.fps);
            timed(report_.drawing, [&] {
                light_compositor_.draw(playback_.systems(), view_, {});
                track_motion();
            });
        }
    }

    // With motion blur the light is averaged over the time that the shutter is open, and the normals and motion come
    // from the middle sample.
    Frame draw_frame(int number) {
        const int samples = options_.motion_blur > 0 ? shutter_samples : 1;
        Frame frame{.light = {width_, height_}};
        for (int sample = 0; sample < samples; ++sample) {
            advance_to((number + options_.motion_blur * sample / samples) / options_.fps);
            timed(report_.drawing, [&] {
                light_compositor_.draw(playback_.systems(), view_, {});
                add_picture(light_compositor_.output().light(), options_.supersample, margin_,
                            1.0F / static_cast<float>(samples), frame);
                if (sample == samples / 2) {
                    draw_relief(frame);
                    track_motion();
                }
            });
        }
        if (options_.normals && !has_surface()) {
            timed(report_.drawing,
                  [&] { compute_slopes(frame, height_range * (height_ + 2.0 * margin_), options_.tile); });
        }
        return frame;
    }

    [[nodiscard]] RendererOptions renderer_options() const {
        return {.width = (width_ + 2 * margin_) * options_.supersample,
                .height = (height_ + 2 * margin_) * options_.supersample,
                .renderer = options_.renderer,
                .transparent = true,
                .keep_light = true,
                .threads = options_.system.threads};
    }

    [[nodiscard]] bool has_surface() const { return has_water(effect_) || has_terrain(effect_); }

    // Advances the playback. Trails and ribbons build up over draws, so an effect that has them is also drawn at every
    // simulation step on the way, as it would be in a window.
    void advance_to(double seconds) {
        const double from = playback_.time();
        const int draws =
            picture_memory(effect_) > 0 ? static_cast<int>(std::ceil((seconds - from) * effect_.step_rate - 1e-6)) : 0;
        for (int i = 1; i <= std::max(draws, 1); ++i) {
            timed(report_.simulating,
                  [&] { playback_.advance_to(i < draws ? std::lerp(from, seconds, 1.0 * i / draws) : seconds); });
            if (i < draws) {
                timed(report_.drawing, [&] { light_compositor_.draw(playback_.systems(), view_, {}); });
            }
        }
    }

    void track_motion() {
        if (tracker_) {
            last_motion_ = tracker_->track(playback_.systems());
        }
    }

    // Draws the input of the normal map, if the options ask for one.
    void draw_relief(Frame& frame) {
        if (options_.normals) {
            const double distance = glm::distance(to_glm(view_.position), to_glm(view_.target));
            const double view_height = 2 * half_height_at_target(view_);
            frame.relief = {width_, height_};
            data_compositor_.draw(playback_.systems(), view_,
                                  {has_surface() ? records::OUTPUT_NORMALS : records::OUTPUT_HEIGHT,
                                   narrow(1 / (height_range * view_height)), narrow(distance)});
            add_downsampled(data_compositor_.output().light(), options_.supersample, margin_, 1, frame.relief);
        }
        // Water and terrain are drawn as normals, which are converted to slopes here.
        for (std::size_t i = 0; i < frame.relief.pixels.size() && has_surface(); ++i) {
            glm::vec4& pixel = frame.relief.pixels[i];
            const glm::vec3 normal = 2.0F * glm::vec3(pixel) - pixel.a;
            pixel = glm::vec4(-glm::vec2(normal) / std::max(normal.z, 0.05F), 0, 0);
        }
    }

    const BakeOptions& options_;
    Playback& playback_;
    BakeReport& report_;
    const Effect& effect_;
    int width_;
    int height_;
    int margin_;
    View view_;
    Compositor light_compositor_;
    Compositor data_compositor_;
    std::optional<MotionTracker> tracker_;
    std::optional<Frame> ahead_;
    Raster last_motion_;  // The motion that led to the frame that was drawn last.
};

}  // namespace
}  // namespace baking

BakeReport bake(const Effect& effect, const BakeOptions& options, const std::filesystem::path& path,
                const std::optional<Context>& context, const Progress& progress) {
    using namespace baking;  // NOLINT(google-build-using-namespace)
    BakeOptions resolved = resolve_options(options, path);
    const int gutter = resolved.gutter.value_or(0);
    resolved.system.aspect = (resolved.width - 2.0 * gutter) / (resolved.height - 2.0 * gutter);
    Timeline timeline(effect, resolved);
    if (resolved.tile) {
        check_tile(effect, resolved.system.aspect);
        // Bloom and haze reach beyond the tile's margin, so they would leave a seam.
        timeline.effect.render.bloom = timeline.effect.render.haze = 0;
    }
    if (!context && needs_gl(effect, resolved.renderer, BackendKind::cpu)) {
        throw InputError(
            "baking points, water, terrain, or sprites that do not face the camera, needs an OpenGL context; pass a "
            "Context, or check that an OpenGL driver is installed");
    }
    Flipbook flipbook(resolved, path, effect.render.tone_map, input_files(effect));

    // Estimate the cost of the stages (framing, seeking to the start, rendering, encoding motion) to report progress.
    // Framing takes about half as long as simulating, and drawing takes about as long as simulating.
    const bool fit_camera = !resolved.own_camera && !resolved.tile && !has_water(effect) && !has_terrain(effect);
    const int frames = resolved.frames + timeline.blend_frames;
    const double skipped_seconds = timeline.effect.prewarm + timeline.start;
    const std::array<double, 4> costs{fit_camera ? (skipped_seconds + frames / resolved.fps) / 2 : 0, skipped_seconds,
                                      2 * frames / resolved.fps, resolved.motion ? 0.1 * frames / resolved.fps : 0};
    const auto stage_progress = [&](int index) {
        return Progress([&, index](double done) {
            if (progress) {
                const auto stage = costs.begin() + index;
                progress((std::accumulate(costs.begin(), stage, 0.0) + done * *stage) /
                         std::accumulate(costs.begin(), costs.end(), 0.0));
            }
        });
    };

    // Choose the camera, and seek to the start.
    BakeReport report;
    Framing framing;
    if (costs[0] > 0) {
        timed(report.framing, [&] { framing = find_framing(timeline, resolved, context, stage_progress(0)); });
    }
    std::optional<Playback> playback;
    timed(report.simulating, [&] { playback.emplace(timeline, resolved.system, context, stage_progress(1)); });
    System& first = *playback->systems()[0];
    report.view = resolved.tile ? tile_view(first) : fit_camera ? framing.view : first.view();
    flipbook.settings.fade = fit_camera ? framing.margin : 0;

    // Render the frames. A blended loop holds back its first frames and cross-fades the last ones into them.
    FrameRenderer renderer(resolved, *playback, report, context);
    std::vector<Frame> first_frames;
    for (int number = 0; number < frames; ++number) {
        stage_progress(2)(1.0 * number / frames);
        Frame frame = renderer.render(number);
        if (number < timeline.blend_frames) {
            first_frames.push_back(std::move(frame));
            continue;
        }
        if (const int blend_index = number - resolved.frames; blend_index >= 0) {
            cross_fade(frame, first_frames[static_cast<std::size_t>(blend_index)],
                       narrow(glm::smoothstep(0.0, 1.0, (blend_index + 1.0) / timeline.blend_frames)));
        }
        flipbook.add(std::move(frame));
    }
    report.dropped = playback->dropped_births();
    if (flipbook.is_clear()) {
        playback.reset();
        throw InputError(fmt::format("there is nothing to bake: {}",
                                     find_empty_cause(timeline, resolved, report.view, context, [&](double /*done*/) {
                                         stage_progress(2)((frames - 1.0) / frames);
                                     })));
    }
    report.files = flipbook.finish(timeline.loop_kind(), stage_progress(3));
    report.motion_scale = resolved.motion ? flipbook.settings.motion_scale : 0;
    return report;
}

void save_flipbook(std::span<const LinearImage> frames, ToneMap tone_map, const BakeOptions& options,
                   const std::filesystem::path& path) {
    const auto differs = [&](const LinearImage& frame) {
        return frame.width != frames[0].width || frame.height != frames[0].height ||
               std::ssize(frame.rgba) != std::int64_t{4} * frame.width * frame.height ||
               (!frame.surface.empty() && frame.surface.size() != frame.rgba.size());
    };
    if (frames.empty() || std::ranges::any_of(frames, differs)) {
        throw InputError("a flipbook needs at least one frame, and all of one size, with four floats per pixel");
    }
    baking::Flipbook flipbook(baking::resolve_options({.frames = static_cast<int>(frames.size()),
                                                       .width = frames[0].width,
                                                       .height = frames[0].height,
                                                       .columns = options.columns,
                                                       .gutter = 0,
                                                       .sequence = options.sequence,
                                                       .premultiplied = options.premultiplied,
                                                       .fps = options.fps,
                                                       .supersample = 1},
                                                      path),
                              path, tone_map, {});
    for (const LinearImage& light : frames) {
        baking::Frame frame{.light = {light.width, light.height}};
        baking::add_picture(light, 1, 0, 1, frame);
        flipbook.add(std::move(frame));
    }
    if (flipbook.is_clear()) {
        throw InputError("there is nothing to save: every frame is clear; record while particles are in view");
    }
    flipbook.finish("none", {});
}

}  // namespace mote
