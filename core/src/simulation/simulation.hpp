// A running effect: its clock, its population and the backend that holds its particles.
#pragma once

#include "fluid/solver.hpp"
#include "simulation/birth_preview.hpp"

namespace mote {

/// The particles that a renderer draws in one frame.
struct FrameSnapshot {
    JobList live;
    float since_step;  ///< Seconds from the last step to the moment that is drawn.
};

/// Makes the backend for a new simulation, given the layout that the backend will hold.
using ChooseBackend = std::function<std::unique_ptr<Backend>(const Layout&)>;

/// The implementation of System. The functions that System forwards to are described in <mote/system.hpp>.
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
    [[nodiscard]] std::vector<Vec3> origins();
    /// Returns the point in the world from which an emitter's stored positions count, as of the last pass.
    [[nodiscard]] const dvec3& origin(std::size_t emitter) const { return population_.states[emitter].origin; }

    /// Runs the prewarm, and any births that are waiting, so that the particles are ready to be read or drawn.
    void run_pending_passes(const Progress& progress = {});
    /// Runs the pending passes, and lists the particles to draw. The result is valid until the next call of any kind.
    /// `with_clock` is as in PassBuilder::frame_snapshot().
    [[nodiscard]] FrameSnapshot frame_snapshot(bool with_clock = false);
    /// Lists the particles as of the last step, without the births since then. It is valid for as long as a snapshot.
    [[nodiscard]] JobList stepped_particles();
    [[nodiscard]] Box bounds();
    /// Runs Kernel::move_state over the live slots, as a memory floor to compare a step with.
    void move_state();

    [[nodiscard]] const Plan& plan() const { return *population_.plan; }
    [[nodiscard]] const Layout& layout() const { return population_.layout; }
    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] const FluidSolver* fluid() const { return fluid_.get(); }
    /// Returns the moment that is drawn now. It is valid until the next call of any kind.
    [[nodiscard]] Moment moment() const { return frame_inputs().at(plan(), 1); }
    /// Returns a number that changes whenever a renderer's caches may be out of date. No two simulations share one.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    /// Returns a number that changes at each reset or load, when the particles stop following from the earlier ones.
    [[nodiscard]] std::uint64_t run_id() const { return run_id_; }
    /// Returns the seconds from the start of any prewarm to the last step.
    [[nodiscard]] double elapsed() const { return plan().time.seconds(now_); }

    bool paused = false;

private:
    /// Runs the pending passes, and makes the start final.
    void commit_start(const Progress& progress = {});
    /// Must be called before a change to anything that the first births, the prewarm or a waiting burst depend on.
    void prepare_for_change();
    void forget_bursts();
    void restart(bool keep_stirs);
    /// Calls `change`, and marks each emitter that it moves by more than its teleport distance. Returns whether any is.
    template <class Change>
    bool note_jumps(Change change);
    static std::uint64_t next_unique_id();
    void run_until(std::int64_t tick, const Progress& progress);
    void run_pass(std::int64_t ticks, double fraction);
    void grow();
    void resize(Population resized);
    void replace_plan(std::shared_ptr<const Plan> plan);
    void reconfigure();
    [[nodiscard]] FluidSolver& solver() const;
    [[nodiscard]] std::unique_ptr<FluidSolver> make_fluid_solver(const Plan& next, Backend& backend) const;
    [[nodiscard]] PassInputs& frame_inputs() const;

    double max_advance_;
    HostHeights heights_;
    Population population_;
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<FluidSolver> fluid_;
    PassBuilder builder_;
    BirthPreview preview_;
    PassInputs inputs_;
    mutable PassInputs frame_inputs_;
    std::vector<dvec3> positions_before_;  ///< Scratch memory for note_jumps().
    HostControls target_;                  ///< The controls that the host has set for the end of the next advance.
    bool pointer_known_ = false;           ///< Whether the host has ever set the pointer.
    std::int64_t now_ = 0;                 ///< Ticks from the start of any prewarm to the last step.
    double remainder_ = 0;                 ///< The fraction of a step that has been advanced but not yet run.
    bool started_ = false;                 ///< Whether the first births have happened and the prewarm has begun.
    /// Until the host runs the clock or loads a state, the first births and the prewarm have happened only for queries.
    /// A change of the controls then starts them again.
    bool provisional_ = true;
    bool has_bursts_ = false;   ///< Whether any emitter's state lists a burst.
    bool pass_pending_ = true;  ///< Whether a pass must run before the particles are read or drawn.
    std::uint64_t revision_ = 0;
    std::uint64_t run_id_;
};

}  // namespace mote
