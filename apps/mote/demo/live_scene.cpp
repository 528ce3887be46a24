#include "demo/live_scene.hpp"

#include <algorithm>
#include <cmath>

#include "demo/orbit.hpp"
#include "setup.hpp"
#include "terminal.hpp"

namespace mote::app {
namespace {

// The longest that a frame spends simulating. A frame may always take one step, even if that takes longer.
constexpr double step_budget_ms = 20;
// The longest that a frame spends on a prewarm. It is more, because such a frame draws no particles.
constexpr std::chrono::milliseconds prewarm_budget(40);

// Cancels a seek that has done this fraction of what was left of it.
struct OutOfTime : std::exception {
    explicit OutOfTime(double fraction) : done(fraction) {}
    double done;
};

}  // namespace

LiveScene::LiveScene(std::span<const Effect> effects, const Arguments& arguments, const Context& context)
    : systems_(create_systems(effects, arguments, context)),
      scene_(make_scene(systems_)),
      pending_load_(particle_loader(arguments)),
      seek_target_(arguments.time) {
    for (std::size_t i = 0; i < effects.size(); ++i) {
        positions_.push_back(arguments.effects[i].position);
        particle_counts_.push_back(steady_particle_count(effects[i]));
    }
}

std::int64_t LiveScene::dropped_births() const {
    std::uint64_t dropped = 0;
    for (std::size_t i = 0; i < scene_.size() && ready_; ++i) {
        for (const EmitterStatistics& emitter : scene_[i]->statistics()) {
            dropped += emitter.dropped;
        }
    }
    return static_cast<std::int64_t>(dropped);
}

void LiveScene::set_effect(std::size_t index, Effect effect) {
    System& system = systems_.at(index);
    system.set_effect(std::move(effect));
    // Some edits restart the system, which then has its prewarm to run.
    if (system.time() == 0) {
        ready_ = false;
        progress_.reset();
        step_cost_ms_.reset();
    }
    particle_counts_[index] = steady_particle_count(system.effect());
}

// The pointer lies in the plane of a 2D fluid, or else in the plane through the view's target that faces the camera.
// Each system receives the point relative to its own position in the scene.
void LiveScene::set_pointer(const View& view, glm::dvec2 ndc, double aspect, bool down) {
    for (std::size_t i = 0; i < systems_.size() && ready_; ++i) {
        System& each = systems_[i];
        const Vec3& origin = positions_[i];
        const std::optional<Fluid>& fluid = each.effect().fluid;
        const Vec3 at = unproject(view, ndc, aspect,
                                  fluid && fluid->size.z == 0 ? std::optional(each.fluid_transform()) : std::nullopt);
        const auto local = [](double x, double from) { return std::clamp(x - from, -1e9, 1e9); };
        each.set_pointer({local(at.x, origin.x), local(at.y, origin.y), local(at.z, origin.z)}, down);
    }
}

void LiveScene::single_step() {
    first().set_paused(true);
    seek(displayed_time() + 1 / first().effect().step_rate);
}

bool LiveScene::seek_until(System& system, double seconds, std::chrono::steady_clock::time_point deadline) {
    try {
        system.seek(seconds, [&](double done) {
            if (done < 1 && std::chrono::steady_clock::now() > deadline) {
                throw OutOfTime(done);
            }
        });
        return true;
    } catch (const OutOfTime& stop) {
        progress_ = std::lerp(progress_.value_or(0), 1.0, stop.done);
        return false;
    }
}

void LiveScene::advance(double seconds, bool measure) {
    const double half_step = 0.5 / first().effect().step_rate;
    // The simulation only runs forwards, so a seek to an earlier time restarts from 0.
    if (seek_target_ && *seek_target_ < first().time() - half_step) {
        first().reset();
    }
    // The clock stays at 0 throughout a prewarm. It waits for every system, so that they start together.
    const auto deadline = std::chrono::steady_clock::now() + prewarm_budget;
    const bool was_ready = std::exchange(ready_, false);
    for (System& system : systems_) {
        if (system.time() == 0 && !seek_until(system, 0, deadline)) {
            return;
        }
    }
    if (pending_load_) {
        std::exchange(pending_load_, {})(first());
    }
    if (was_ready || first().time() == 0) {
        advance_first(seconds, measure);
    }
    // Bring the other systems to the same time: advance over a small gap, and seek over a large or backward one.
    for (System& other : std::span(systems_).subspan(1)) {
        if (const double lag = first().time() - other.time(); lag > -half_step && lag < 0.2) {
            other.advance(std::max(lag, 0.0));
        } else if (!seek_until(other, first().time(), deadline)) {
            return;
        }
    }
    ready_ = true;
    progress_.reset();
}

void LiveScene::advance_first(double seconds, bool measure) {
    System& system = first();
    const double rate = system.effect().step_rate;
    const double max_steps = std::floor(step_budget_ms / (step_cost_ms_.value_or(step_budget_ms) + 1e-3));
    const double max_seconds = std::clamp(max_steps, 1.0, 2000.0) / rate;
    const double before = system.time();
    Stopwatch watch;
    if (seek_target_) {
        system.seek(std::min(*seek_target_, before + max_seconds));
        seek_target_ = system.time() >= *seek_target_ - 0.5 / rate ? std::nullopt : seek_target_;
    } else {
        system.advance(std::min(seconds, max_seconds));
    }
    // A GPU runs steps asynchronously, so the stopwatch sees their cost only after a wait.
    if (measure || seek_target_) {
        system.wait();
    }
    if (const double steps = std::floor(system.time() * rate + 1e-6) - std::floor(before * rate + 1e-6); steps > 0) {
        const double cost = watch.lap() / steps;
        step_cost_ms_ = (cost + step_cost_ms_.value_or(cost)) / 2;
    }
}

}  // namespace mote::app
