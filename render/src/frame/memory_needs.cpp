// Estimates the memory that an effect takes. A test compares the estimates with the peaks of real processes.
#include <algorithm>
#include <mote/files.hpp>
#include <mote/memory.hpp>
#include <numeric>

#include "device/splat_image.hpp"
#include "frame/frame_plan.hpp"
#include "plan/plan.hpp"
#include "raster/canvas.hpp"

namespace mote {
namespace {

// The CPU's lists grow by half as much again.
constexpr double growth = 1.5;
// A band's sort keeps a key, a value and the radix sort's five words for each item.
constexpr double band_sort_bytes = 36;
// A quad that GL sorts has an instance of 80 bytes. Its order takes 16 more on a GPU, and 54 with a software driver.
constexpr double sorted_quad_bytes = 120;

double mean_of(const Range& range) { return (std::abs(range.min) + std::abs(range.max)) / 2; }

double mean_of(const Curve& curve) {
    double sum = 0;
    for (const Key<Range>& key : curve.keys) {
        sum += mean_of(key.value);
    }
    return sum / static_cast<double>(curve.keys.size());
}

class Estimator {
public:
    Estimator(const Effect& effect, BackendKind backend, const RendererOptions& options)
        : emitters_(check_effect(effect)),
          plan_(effect),
          on_host_(backend == BackendKind::automatic || backend == BackendKind::cpu),
          on_gl_(backend == BackendKind::gl),
          options_(options),
          kinds_(choose_renderers(effect, options.renderer)),
          workers_(static_cast<double>(Workers(options.threads).size())) {
        std::vector<LayerUse> uses = layer_uses(layer_types(), effect, kinds_);
        for (std::size_t layer = 0; layer < uses.size(); ++layer) {
            for (const std::size_t i : emitters_of(layer)) {
                uses[layer].slots += static_cast<std::size_t>(emitters_[i].capacity);
            }
        }
        const SystemSummary system{.layers = uses, .host_streams = on_host_, .splats = !on_gl_};
        plan_frame(layer_types(), {.renderer = options.renderer}, {&system, 1}, frame_);
    }

    [[nodiscard]] MemoryNeeds run() const {
        MemoryNeeds needs{emitters_, fluid_bytes(plan_.effect), std::llround(file_bytes() + texture_bytes()),
                          std::llround(drawing_bytes()), std::llround(picture_bytes())};
        // The gl backend steps from one buffer into another.
        for (EmitterNeeds& emitter : needs.emitters) {
            emitter.bytes *= on_gl_ ? 2 : 1;
        }
        // Decoding the files may take more than all that comes after it.
        needs.files += std::max<std::int64_t>(std::llround(decoding_bytes()) - needs.total(), 0);
        return needs;
    }

private:
    [[nodiscard]] std::vector<std::size_t> emitters_of(std::size_t layer) const {
        std::vector<std::size_t> drawn;
        const auto draws = layer_types()[layer]->draws_emitter;
        for (std::size_t i = 0; i < kinds_.size() && draws != nullptr; ++i) {
            if (draws(plan_.effect.emitters[i], kinds_[i])) {
                drawn.push_back(i);
            }
        }
        return drawn;
    }

    // An asset stays in memory beside the plan's copy of it, and a GPU takes a third.
    [[nodiscard]] double file_bytes() const {
        return static_cast<double>(std::span(plan_.assets).size_bytes()) * (on_host_ ? 2 : 3);
    }

    // While a file is decoded, its bytes and its samples are in memory beside the assets. A picture's samples are twice
    // the size of the heights that are made from them, and the same size as a texture.
    [[nodiscard]] double decoding_bytes() const {
        std::uintmax_t largest_file = 0;
        for (const std::filesystem::path& path : effect_files(plan_.effect)) {
            std::error_code no_size;
            const std::uintmax_t size = std::filesystem::file_size(path, no_size);
            largest_file = std::max(largest_file, no_size ? 0 : size);
        }
        std::size_t samples = 0;
        for (const ForcePlan& force : plan_.forces) {
            samples = std::max(samples, force.field.asset ? force.field.asset->bytes() : 0);
        }
        for (std::size_t i = 0; i < plan_.colliders.size(); ++i) {
            if (const auto* field = std::get_if<HeightField>(&plan_.effect.colliders[i].type)) {
                samples = std::max(samples, plan_.colliders[i].heights.asset->bytes() *
                                                (extension_of(text_path(field->file)) == ".npy" ? 1 : 2));
            }
        }
        for (const std::shared_ptr<const Texture>& texture : plan_.textures) {
            samples = std::max(samples, 2 * std::span(texture->texels).size_bytes());
        }
        return static_cast<double>(std::span(plan_.assets).size_bytes() + largest_file + samples);
    }

    // A texture's mipmaps are a third larger than it, and on the CPU they are floats. Each is made from a copy.
    [[nodiscard]] double texture_bytes() const {
        double all = 0;
        double largest = 0;
        for (const std::shared_ptr<const Texture>& texture : plan_.textures) {
            const auto bytes = static_cast<double>(std::span(texture->texels).size_bytes());
            all += bytes;
            largest = std::max(largest, bytes);
        }
        const double mipmaps = frame_.uses(Route::cpu) ? 8.0 / 3 : frame_.uses(Route::gl) ? 4.0 / 3 : 0;
        return all * (1 + mipmaps) + (mipmaps > 0 ? largest : 0);
    }

    [[nodiscard]] double drawing_bytes() const {
        double bytes = 0;
        for (const DrawStep& step : frame_.steps) {
            for (const std::size_t i : emitters_of(step.layer)) {
                const LayerType& type = *layer_types()[step.layer];
                const bool ribbons = type.name == "ribbons";
                bytes += step.route == Route::cpu  ? canvas_bytes(i, ribbons)
                         : step.route == Route::gl ? gl_bytes(i, ribbons, step.ordering == Ordering::sorted)
                                                   : 0;
            }
        }
        return bytes;
    }

    [[nodiscard]] double gl_bytes(std::size_t emitter, bool ribbons, bool sorted) const {
        const EmitterNeeds& needs = emitters_[emitter];
        const double recordings = ribbons ? recordings_of(emitter) : 0;
        // The cpu backend's streams are copied to GL, and no more than three of them are drawn.
        const double copied =
            on_host_ ? std::min(static_cast<double>(needs.bytes), 3 * entry_bytes(needs.capacity)) : 0;
        const double quads = sorted ? static_cast<double>(needs.capacity) * std::max(recordings, 1.0) : 0;
        return copied + recordings * entry_bytes(needs.capacity) + quads * sorted_quad_bytes;
    }

    // The canvas lists each sprite or ribbon in every band of rows that it touches. To sort, each worker gathers one
    // band, and the fullest is taken to hold twice its share.
    [[nodiscard]] double canvas_bytes(std::size_t emitter, bool ribbons) const {
        const Emitter& e = plan_.effect.emitters[emitter];
        const double length = ribbons ? mean_of(e.speed) * std::min(e.ribbon.duration, mean_of(e.lifetime)) / 2 : 0;
        const double bands = std::max(static_cast<double>(options_.height) / Band::rows, 1.0);
        const double touched = std::min(1 + (mean_of(e.size) * e.size_scale + length) / view_height() * bands, bands);
        const double gathered = has_blending() ? std::min(2 * touched / bands, 1.0) * workers_ : 0;
        const auto alive = static_cast<double>(emitters_[emitter].particles);
        if (!ribbons) {
            return alive * growth *
                   (touched * sizeof(ScreenSprite) + gathered * (sizeof(ScreenSprite) + band_sort_bytes));
        }
        const double recordings = recordings_of(emitter);
        const double history = recordings * 3 * sizeof(float) + (recordings + 1) * sizeof(Joint);
        return static_cast<double>(emitters_[emitter].capacity) * history +
               alive * growth *
                   (touched * sizeof(ScreenRibbon) +
                    gathered * recordings / touched * (2 * sizeof(void*) + band_sort_bytes));
    }

    // Each pixel has 4 bytes in the picture and about as many in its file, 8 for each thread that splats, and 16 in
    // each buffer of light.
    [[nodiscard]] double picture_bytes() const {
        const RenderSettings& settings = plan_.effect.render;
        const double pixels = static_cast<double>(options_.width) * options_.height;
        const double alive = std::accumulate(
            emitters_.begin(), emitters_.end(), 0.0,
            [](double sum, const EmitterNeeds& needs) { return sum + static_cast<double>(needs.particles); });
        const double most_threads = std::min(workers_, static_cast<double>(SplatImage::max_accumulators));
        const double splatters = !frame_.uses(Route::splat) ? 0
                                 : on_host_ ? std::clamp(std::floor(8 * alive / pixels), 1.0, most_threads)
                                            : 2;
        const bool filtered = settings.trails > 0 || settings.blur > 0 || settings.bloom > 0;
        const double buffers = (frame_.uses(Route::gl)    ? 2
                                : frame_.uses(Route::cpu) ? 1
                                                          : 0) +
                               (filtered ? 1 : 0) + (options_.keep_light ? 1 : 0);
        return pixels * (8 + 8 * splatters + 16 * buffers + (frame_.has_opaque ? 12 : 0));
    }

    [[nodiscard]] bool has_blending() const {
        return std::ranges::count(plan_.effect.emitters, Blend::alpha, &Emitter::blend) != 0;
    }

    [[nodiscard]] double recordings_of(std::size_t emitter) const {
        return static_cast<double>(plan_.effect.emitters[emitter].ribbon.segments + 1);
    }

    static double entry_bytes(std::int64_t slots) { return static_cast<double>(slots) * sizeof(StreamEntry); }

    // Returns the height that the camera sees at its target.
    [[nodiscard]] double view_height() const {
        const std::vector<double> globals = plan_.initial_globals();
        const Evaluator value(plan_, globals);
        const Camera& camera = plan_.effect.camera;
        const double distance = std::max(glm::distance(value(camera.position), value(camera.target)), 1e-6);
        return camera.projection == Projection::orthographic
                   ? value(camera.height)
                   : 2 * distance * std::tan(glm::radians(value(camera.fov)) / 2);
    }

    std::vector<EmitterNeeds> emitters_;
    Plan plan_;
    bool on_host_;
    bool on_gl_;
    RendererOptions options_;
    std::vector<RendererKind> kinds_;
    double workers_;
    FramePlan frame_;
};

}  // namespace

std::int64_t MemoryNeeds::total() const {
    return std::accumulate(emitters.begin(), emitters.end(), fluid + files + drawing + picture,
                           [](std::int64_t sum, const EmitterNeeds& emitter) { return sum + emitter.bytes; });
}

MemoryNeeds estimate_memory(const Effect& effect, BackendKind backend, const RendererOptions& options) {
    return Estimator(effect, backend, options).run();
}

}  // namespace mote
