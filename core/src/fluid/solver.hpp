// The host's side of the fluid simulation, which chooses the kernels of each step and their arguments.
#pragma once

#include "device/backend.hpp"
#include "fluid/shape.hpp"

namespace mote {

/// Owns one fluid's state in a backend's memory, and advances it. docs/fluids.md describes the method.
class FluidSolver {
public:
    /// Creates a fluid at rest. Throws OutOfMemory.
    FluidSolver(const Plan& plan, Backend& backend);

    /// Call this after an edit that kept the FluidShape. The next run() sets up the sides and obstacles again.
    void reconfigure() { configured_ = false; }
    /// Continues from the solver that this one replaces: takes its queued stirs, and its grid if the cells are the
    /// same.
    void take_over(const Plan& plan, const FluidSolver& previous, const Plan& previous_plan);
    /// Returns the fluid to rest.
    void reset(bool keep_stirs = false);
    /// Queues a stir for the next step after any prewarm. Throws InputError if it is invalid or the queue is full.
    void stir(const Stir& stir);
    /// Advances the fluid by one step, unless the pass covers no ticks, and brings what particles read up to date.
    void run(const Plan& plan, PassInputs& inputs);

    /// Copies the state to the host, in the effect's units.
    [[nodiscard]] FluidGrid read(const Plan& plan) const;
    /// Replaces each field for which the grid has samples. An invalid grid throws InputError and changes nothing.
    void load(const Plan& plan, const FluidGrid& grid);

    /// A field that GL can upload as a texture.
    struct GlField {
        unsigned buffer = 0;               ///< The GL buffer that holds it, or 0 if it is in `words`.
        std::vector<std::uint32_t> words;  ///< Kept from call to call, to save allocations.
        std::size_t row_words = 0;         ///< The distance from one row to the next.
    };
    /// Fetches the surface's normals, in the format of the make_normals kernel. They stay on the device if they can.
    void fetch_normals(GlField& field) const;

    /// Returns the arrays that particles sample, which lie in the backend's memory.
    [[nodiscard]] records::FluidNodes nodes() const;
    /// Returns the largest residual before each multigrid cycle of the latest step, and after its final cycle.
    [[nodiscard]] std::vector<float> residuals() const;

    const FluidShape shape;

private:
    using Fields = FluidArrays::Fields;

    void set_operands(const Fields& from, const Fields& to);
    void launch(records::FluidKernel kernel, const Fields& from, const Fields& to = {});
    void fill_ghosts(records::FluidKernel kernel, const Fields& fields, records::OpenFaces open_faces);
    void clear_array(float* array);
    void set_boundary_conditions(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void update_obstacles(const Plan& plan, PassInputs& inputs);
    void gather_sources(const Plan& plan, const FluidFrame& frame, const Moment& moment, double seconds,
                        bool with_stirs);
    void initialize_scalars(const Plan& plan, const Moment& moment);
    void compute_forces(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void advect();
    void diffuse_and_project(double amount);
    void diffusion_stage(const std::array<double, 3>& weights, float* viscous_pressure);
    void diffuse_explicitly(double amount);
    void diffuse_implicitly(double amount);
    void update_conductances();
    void project(float* pressure);
    void step_surface(const Plan& plan, const FluidFrame& frame, const Moment& moment, std::int64_t step);
    void update_outputs(const Plan& plan, const FluidFrame& frame, const Evaluator& value);
    [[nodiscard]] records::ProjectionReport report() const;
    [[nodiscard]] int field_count() const { return carries_scalars_ ? records::FIELD_COUNT : 3; }

    template <class Visit>
    void visit_array(const float* array, int axis, Visit visit) const;

    std::unique_ptr<ScratchBuffer> memory_;
    std::unique_ptr<FluidKernels> kernels_;
    FluidArrays arrays_;
    records::FluidTask task_{};
    double step_seconds_ = 0;
    bool configured_ = false;          // Whether the conductances and ghost cells match the current effect.
    bool carries_scalars_ = false;     // Density and heat are not advected until something has set them.
    bool implicit_viscosity_ = false;  // Whether the latest step kept the viscous pressure up to date.
    // Where the density and heat come from: nowhere until the first step or load, and then from the latest of those.
    enum class Origin { none, loaded, stepped } origin_ = Origin::none;

    std::vector<Stir> stirs_;  // Queued for the next step.
    std::vector<records::SourceRecord> sources_;
    std::vector<std::uint32_t> colliders_;         // The packed obstacles, followed by the box's placement.
    std::vector<std::uint32_t> marked_colliders_;  // What `colliders_` held when the obstacles were last marked.
    mutable std::vector<float> staging_;           // The host's copy of one array.
};

}  // namespace mote
