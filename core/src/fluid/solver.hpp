// A running fluid: which kernels run, in what order, with what numbers.
#pragma once

#include "fluid/multigrid.hpp"
#include "fluid/shape.hpp"
#include "simulation/backend.hpp"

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
    /// A surface's normals, as make_normals packs them, with no padding.
    void read_normals(std::vector<std::uint32_t>& words) const;

    [[nodiscard]] records::FluidNodes nodes() const;
    /// The largest residual before each cycle of the last step, and after its last.
    [[nodiscard]] std::span<const float> residuals() const { return residuals_; }

    const FluidShape shape;

private:
    using Fields = FluidArrays::Fields;

    records::Peaks launch(records::FluidKernel kernel, const Fields& from, const Fields& to = {});
    void fill_edges(records::FluidKernel kernel, const Fields& fields, int count, bool reopen);
    void set_sides(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void place_obstacles(const Plan& plan, Inputs& inputs);
    void gather_sources(const Plan& plan, const FluidFrame& frame, const Moment& moment);
    void push(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value);
    void diffuse(double amount);
    enum class Outcome { solved, rounded, stalled };
    Outcome solve(float goal);
    void forget_pressure();
    void apply_pressure();
    void project();
    void ripple(const Plan& plan, const FluidFrame& frame, const Moment& moment, std::int64_t step);
    void publish(const Plan& plan, const FluidFrame& frame, const Evaluator& value);
    [[nodiscard]] int field_count() const { return carries_scalars_ ? records::FIELD_COUNT : 3; }

    template <class Visit>
    void visit_array(const float* array, int axis, Visit visit) const;

    std::unique_ptr<FluidDevice> device_;
    FluidArrays arrays_;
    records::FluidTask task_{};
    Multigrid multigrid_;
    double seconds_ = 0;  // of a step
    bool configured_ = false;
    bool carries_scalars_ = false;

    std::vector<Stir> stirs_;
    std::vector<records::SourceRecord> sources_;
    std::vector<std::uint32_t> colliders_;
    std::vector<std::uint32_t> marked_;  // the colliders and the box's place, when the obstacles were last marked
    mutable std::vector<float> copy_;

    std::vector<float> residuals_;
    float divergence_before_ = 0;
    float divergence_after_ = 0;
    int cycles_ = 0;
};

}  // namespace mote
