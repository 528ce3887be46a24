// A running fluid: which kernels run, in what order, with what numbers.
#pragma once

#include "device/backend.hpp"
#include "fluid/shape.hpp"

namespace mote {

class FluidSolver {
public:
    /// At rest. Throws OutOfMemory.
    FluidSolver(const Plan& plan, Backend& backend);

    /// After an edit that kept its shape.
    void reconfigure() { configured_ = false; }
    void reset();
    /// For the next step. Throws InputError.
    void stir(const Stir& stir);
    /// Runs a pass, which may take no time, and brings what particles read up to date.
    void run(const Plan& plan, Inputs& inputs);

    [[nodiscard]] FluidGrid read(const Plan& plan) const;
    /// Throws InputError.
    void load(const Plan& plan, const FluidGrid& grid);

    /// A field that GL can upload as a texture.
    struct GlField {
        unsigned buffer = 0;               ///< The GL buffer that holds it, or 0 if it is in `words`.
        std::vector<std::uint32_t> words;  ///< Kept from call to call, to save allocations.
        std::size_t row_words = 0;         ///< The distance from one row to the next.
    };
    /// Fetches a surface's normals, packed as make_normals packs them. They stay on the device if they can.
    void fetch_normals(GlField& field) const;

    [[nodiscard]] records::FluidNodes nodes() const;
    /// The largest residual before each cycle of the last step, and after its last.
    [[nodiscard]] std::vector<float> residuals() const;

    const FluidShape shape;

private:
    using Fields = FluidArrays::Fields;

    void launch(records::FluidKernel kernel, const Fields& from, const Fields& to = {});
    void fill_ghosts(records::FluidKernel kernel, const Fields& fields, int count, bool extrapolate_open);
    void set_boundary_conditions(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void update_obstacles(const Plan& plan, Inputs& inputs);
    void gather_sources(const Plan& plan, const FluidFrame& frame, const Moment& moment);
    void compute_forces(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void diffuse(double amount);
    void update_conductances();
    void project();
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
    double step_seconds_ = 0;  // of a step
    bool configured_ = false;
    bool carries_scalars_ = false;

    std::vector<Stir> stirs_;
    std::vector<records::SourceRecord> sources_;
    std::vector<std::uint32_t> colliders_;
    std::vector<std::uint32_t>
        marked_colliders_;  // the colliders and the box's place, when the obstacles were last marked
    mutable std::vector<float> staging_;
};

}  // namespace mote
