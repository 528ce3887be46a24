// A running effect: its clock, its population and the backend that holds its particles.
#pragma once

#include "fluid/solver.hpp"
#include "simulation/pass_builder.hpp"

namespace mote {

/// What a renderer draws.
struct FrameSnapshot {
    JobList live;
    float since_step;  // seconds from the last step to now
};

using ChooseBackend = std::function<std::unique_ptr<Backend>(const Layout&)>;

/// System forwards to this; its declarations say what each call means.
class Simulation {
public:
    Simulation(const std::shared_ptr<const Plan>& prepared, const SystemOptions& options,
               const ChooseBackend& choose_backend);

    void advance(double seconds);
    void step(std::int64_t steps);
    void seek(double seconds, const Progress& progress);
    void reset();
    [[nodiscard]] double time() const;
    [[nodiscard]] bool finished() const;

    void set_effect(Effect effect);
    void set_parameter(const std::string& name, const Parameter& value);
    void set_pointer(const Vec3& position, bool down);
    void set_transform(const Transform& transform, bool teleport);
    void set_aspect(double aspect);
    void set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights);
    void emit(const std::string& emitter, const Burst& burst);
    void stir(const Stir& stir);
    [[nodiscard]] FluidFrame fluid_frame() const;
    [[nodiscard]] FluidGrid read_fluid();
    void load_fluid(const FluidGrid& grid);
    /// Moves the particles and the fluid to another backend.
    void set_backend(std::unique_ptr<Backend> backend);

    [[nodiscard]] std::size_t alive();
    [[nodiscard]] Particles read(const ReadOptions& options);
    void load(const Particles& particles);
    [[nodiscard]] View view() const;
    [[nodiscard]] std::vector<EmitterStatistics> statistics();

    /// Runs any prewarm and births that are waiting.
    void run_pending_passes(const Progress& progress = {});
    /// Settles. The result is valid until the next call of any kind.
    [[nodiscard]] FrameSnapshot frame_snapshot(bool with_clock = false);
    [[nodiscard]] Box bounds();
    /// Runs Kernel::move_state over the live slots, as a memory floor to compare a step with.
    void move_state();

    [[nodiscard]] const Plan& plan() const { return *population_.plan; }
    [[nodiscard]] const Layout& layout() const { return population_.layout; }
    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] const FluidSolver* fluid() const { return fluid_.get(); }
    /// What is drawn now. It is valid until the next call of any kind.
    [[nodiscard]] Moment moment() const { return frame_inputs().at(plan(), 1); }
    /// Differs after anything that a renderer may have cached has changed, and between simulations.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    /// Differs after a reset or a load, when the particles no longer follow from those before.
    [[nodiscard]] std::uint64_t run() const { return run_id_; }
    /// Seconds from the start of any prewarm to the last step.
    [[nodiscard]] double elapsed() const { return plan().time.seconds(now_); }

    bool paused = false;

private:
    void run_until(std::int64_t tick, const Progress& progress);
    void run_pass(std::int64_t ticks, double fraction);
    void grow();
    void resize(Population resized);
    void replace_plan(std::shared_ptr<const Plan> plan);
    void reconfigure();
    [[nodiscard]] FluidSolver& solver() const;
    [[nodiscard]] std::unique_ptr<FluidSolver> make_fluid_solver(const Plan& next, Backend& backend) const;
    [[nodiscard]] Inputs& frame_inputs() const;

    double max_advance_;
    HostHeights heights_;
    Population population_;
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<FluidSolver> fluid_;
    PassBuilder builder_;
    Inputs inputs_;
    mutable Inputs frame_inputs_;
    HostControls target_;  // where the host has asked to be
    bool pointer_known_ = false;
    std::int64_t now_ = 0;  // ticks since the start of the prewarm
    double remainder_ = 0;  // of a step
    bool started_ = false;
    bool pass_pending_ = true;  // a pass must run before the particles are looked at
    std::uint64_t revision_ = 0;
    std::uint64_t run_id_;
};

}  // namespace mote
