#include "plan/fluid_box.hpp"

#include "effect/queries.hpp"

namespace mote {

using namespace records;  // NOLINT(google-build-using-namespace)

FluidLevel make_fluid_level(const std::array<int, 3>& cells, int dimensions) {
    const int row = padded_row_words(cells[0]);
    return {.cells = {cells[0], cells[1], cells[2]},
            .stride = {1, row, dimensions == 3 ? row * (cells[1] + 2) : 0},
            .width = 1,
            .last_width = {1, 1, 1}};
}

FluidFrame::FluidFrame(const Fluid& fluid, const Moment& moment) : cell(cell_size_of(fluid)) {
    const std::array<int, 3> counts = cells_of(fluid);
    cells = dvec3(counts[0], counts[1], counts[2]);
    corner = Pose{moment.value(fluid.position), from_degrees(moment.value(fluid.rotation))} * Pose{cells * (-cell / 2)};
    world = moment.pose * corner;
}

FluidRecord fluid_record(const Plan& plan, const Moment& moment, const dvec3& origin) {
    const Fluid& fluid = *plan.effect.fluid;
    const FluidFrame frame(fluid, moment);
    const int dimensions = fluid.size.z == 0 ? 2 : 3;
    const FluidLevel level = make_fluid_level(cells_of(fluid), dimensions);
    const glm::dmat3 axes = glm::mat3_cast(frame.world.rotation) / frame.cell;
    FluidRecord record{narrow(frame.world.position - origin),
                       narrow(axes[0]),
                       narrow(axes[1]),
                       narrow(axes[2]),
                       narrow(frame.cells),
                       static_cast<uint>(level.stride[1]),
                       static_cast<uint>(level.stride[2]),
                       0,
                       0,
                       0,
                       narrow(frame.cell * frame.cell),
                       narrow(frame.cell * frame.cell * plan.effect.step_rate),
                       narrow(fluid.ambient),
                       narrow(moment.value(fluid.cooling)),
                       narrow(moment.value(fluid.dissipation))};
    for (std::size_t side = 0; side < 2 * static_cast<std::size_t>(dimensions); ++side) {
        record.wraps |= fluid.sides.at(side) == Side::periodic ? 1U << side / 2 : 0;
        record.walls |= fluid.sides.at(side) < Side::open ? 1U << side : 0;
        record.open_sides |= fluid.sides.at(side) == Side::open ? 1U << side : 0;
    }
    return record;
}

}  // namespace mote
