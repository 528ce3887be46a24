#include "bake/framing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "effect/queries.hpp"
#include "plan/camera.hpp"
#include "simulation/simulation.hpp"

namespace mote::baking {
namespace {

struct WeightedSample {
    double value;
    double weight;
};

// Returns the largest value after discarding the top samples that hold `share` of the total weight.
double trimmed_max(std::vector<WeightedSample>& samples, double share) {
    std::ranges::sort(samples, std::greater(), &WeightedSample::value);
    double weight_to_skip = share * std::accumulate(samples.begin(), samples.end(), 0.0,
                                                    [](double sum, const WeightedSample& s) { return sum + s.weight; });
    const auto found =
        std::ranges::find_if(samples, [&](const WeightedSample& s) { return (weight_to_skip -= s.weight) < 0; });
    return found != samples.end() ? found->value : -forever;
}

// Fits a view around the particles of many frames. It measures how far they extend beyond each side of a reference
// view, which has the camera's direction and its eye at the origin.
class ViewFitter {
public:
    ViewFitter(const View& view, double aspect, double margin)
        : view_(view), axes_(view), inner_share_(1 - 2 * margin), aspect_(aspect) {
        const double slope = view.projection == Projection::perspective ? axes_.half_height * inner_share_ : 0;
        slopes_ = {slope * aspect, slope};
    }

    void add(System& system) {
        const Effect& effect = system.effect();
        const std::vector<Vec3> origins = system.origins();
        origin_ = origins.empty() ? Vec3{} : origins.front();
        const Particles all = system.read({.looks = true, .origin = origin_});
        for (std::size_t i = 0; i < all.particles.size(); ++i) {
            add(effect.emitters[all.particles[i].emitter], all.particles[i], all.looks[i], effect.render.exposure);
        }
    }

    // Merges this frame's samples into the totals. Faint particles are visible only in groups, so the outermost
    // thousandth by weight is ignored.
    void end_frame() {
        for (std::size_t side = 0; side < 4; ++side) {
            extents_.at(side) = std::max(extents_.at(side), trimmed_max(extent_samples_.at(side), 1e-3));
            extent_samples_.at(side).clear();
        }
    }

    // Returns the tightest view that holds the particles inside the margin, or the original view if none was visible.
    [[nodiscard]] View fitted_view() const {
        if (total_weight_ == 0) {
            return view_;
        }
        const glm::dvec2 half = glm::max(glm::dvec2(extents_[0] + extents_[1], extents_[2] + extents_[3]) / 2.0, -1e9);
        const dvec3 middle =
            axes_.right * ((extents_[0] - extents_[1]) / 2) + axes_.up * ((extents_[2] - extents_[3]) / 2);
        View view = view_;
        double eye = weighted_depth_ / total_weight_ - glm::distance(to_glm(view.position), to_glm(view.target));
        if (view.projection == Projection::perspective) {
            eye = std::min({-half.x / slopes_.x, -half.y / slopes_.y, weighted_depth_ / total_weight_ - 1e-6});
        } else {
            view.height = std::max(2 * std::max(half.x / aspect_, half.y) / inner_share_, 1e-6);
        }
        view.position = to_vec3(middle + axes_.forward * eye);
        view.target = to_vec3(middle + axes_.forward * (weighted_depth_ / total_weight_));
        return view;
    }

private:
    // Samples one particle, weighted by its brightness and area.
    void add(const Emitter& e, const Particle& p, const Look& look, double exposure) {
        const double strength =
            look.alpha * (e.blend == Blend::alpha ? 1 : std::ranges::max(look.color) * look.intensity * exposure);
        const double weight = strength * look.size * look.size;
        if (!(weight > 0) || (e.renderer == RendererKind::none && e.ribbon.duration == 0)) {
            return;
        }
        const dvec3 position = to_glm(origin_) + dvec3(p.position[0], p.position[1], p.position[2]);
        const double speed = glm::length(dvec3(p.velocity[0], p.velocity[1], p.velocity[2]));
        const double radius = look.size * std::max(has_plain_dot_sprite(e) ? 0.5 : 0.71, e.ribbon.width / 2) +
                              speed * e.sprite.stretch / 2;
        const double depth = glm::dot(position, axes_.forward);
        for (std::size_t side = 0; side < 4; ++side) {
            const double along = glm::dot(position, side < 2 ? axes_.right : axes_.up) * (side % 2 == 0 ? 1 : -1);
            const double extent = along + radius - depth * (side < 2 ? slopes_.x : slopes_.y);
            // A particle that is bright enough to be seen alone is never trimmed.
            if (strength > 0.1) {
                extents_.at(side) = std::max(extents_.at(side), extent);
            }
            extent_samples_.at(side).push_back({extent, weight});
        }
        weighted_depth_ += depth * weight;
        total_weight_ += weight;
    }

    View view_;
    Vec3 origin_;  // The point from which the positions of the current frame count.
    ViewAxes axes_;
    double inner_share_;
    double aspect_;
    glm::dvec2 slopes_{};  // the reference view's half width and half height per unit of depth
    std::array<double, 4> extents_{-forever, -forever, -forever, -forever};  // right, left, top, bottom
    std::array<std::vector<WeightedSample>, 4> extent_samples_;
    double weighted_depth_ = 0;
    double total_weight_ = 0;
};

}  // namespace

Framing find_framing(Timeline timeline, const BakeOptions& options, const std::optional<Context>& context,
                     const Progress& progress) {
    const RenderSettings& render = timeline.effect.render;
    const double margin = (render.bloom > 0 ? 0.08 : 0.04) + 3 * render.blur / 720;
    reduce_particle_counts(timeline.effect);
    const double length = (options.frames + timeline.blend_frames) / options.fps;
    const double seek_share =
        (timeline.effect.prewarm + timeline.start) / (timeline.effect.prewarm + timeline.start + length);
    Playback playback(timeline, options.system, context, [&](double done) { progress(done * seek_share); });
    const View view = playback.systems()[0]->view();
    ViewFitter fitter(view, options.system.aspect, margin);
    for (int frame = -static_cast<int>(timeline.warm_up * options.fps); frame <= options.frames + timeline.blend_frames;
         ++frame) {
        playback.advance_to(frame / options.fps);
        std::ranges::for_each(playback.systems(), [&](System* system) { fitter.add(*system); });
        fitter.end_frame();
        progress(seek_share + (1 - seek_share) * std::max(playback.time(), 0.0) / length);
    }
    return {fitter.fitted_view(), margin};
}

void check_tile(const Effect& effect, double aspect) {
    if (!effect.fluid || effect.fluid->size.z != 0 || effect.fluid->sides[0] != Side::periodic ||
        effect.fluid->sides[2] != Side::periodic) {
        throw InputError("a tile needs a 2D fluid whose four sides are periodic, such as the preset 'water'");
    }
    if (const std::array<int, 3> cells = cells_of(*effect.fluid); std::abs(aspect * cells[1] / cells[0] - 1) > 1e-6) {
        throw InputError(fmt::format(
            "a tile of this fluid must have the shape {} x {}, less its gutter; choose a size with that aspect ratio",
            cells[0], cells[1]));
    }
}

View tile_view(System& system) {
    const FluidFrame frame = system.simulation().fluid_frame();
    const Pose centre = frame.centre();
    const double height = frame.cells.y * frame.cell;
    return {to_vec3(centre * dvec3(0, 0, height)),
            to_vec3(centre.position),
            to_vec3(centre.rotation * dvec3(0, 1, 0)),
            Projection::orthographic,
            View{}.fov,
            height};
}

}  // namespace mote::baking
