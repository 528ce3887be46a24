// The variants of the fast path that have custom forces or every feature. They are in a file of their own so that they
// compile in parallel with the lean variants.
#include <algorithm>

#include "backend_cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/rich_step_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/fast_path.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

HWY_NOINLINE void evaluate_custom_forces(const Slice& slice, uint first, uint end, CustomValues& values) {
    Physics<ALL_FEATURES, ConsecutiveSlots> physics(slice.bindings, {&slice, first});
    Real registers[max_registers * batch_vectors];
    std::size_t custom_count = 0;
    for (int i = 0; i < physics.force_count(); ++i) {
        const uint* words = slice.bindings.force_set_block + FORCES_AT + std::ptrdiff_t{i} * FORCE_WORDS;
        const auto& force = record_at<ForceRecord>(words);
        const auto& custom = record_at<CustomTerms>(words + FORCE_TERMS_AT);
        if (force.type != FORCE_CUSTOM) {
            continue;
        }
        Interpreter<batch_vectors, Real*> interpreter{slice.bindings.assets + custom.program.code_at,
                                                      slice.bindings.force_set_block + custom.program.uniforms_at,
                                                      registers,
                                                      {}};
        // Load each vector's variables as they are after the step's first drift, which is where forces are evaluated. A
        // batch that would pass `end` repeats the last vector.
        for (int k = 0; k < batch_vectors; ++k) {
            physics.storage.first = std::min(first + static_cast<uint>(k) * lanes, end - lanes);
            const Real drift_before = physics.force_time_of(physics.force_set.weights.drift_before,
                                                            physics.seconds_of(physics.force_set.ticks));
            const auto midway =
                physics.drifted(physics.load_particle(lane_numbers() + physics.storage.first), drift_before);
            interpreter.load(
                k, physics.custom_variables(custom, midway.position - Real3(force.position),
                                            physics.variables_of(midway, physics.force_set.start, drift_before)));
        }
        interpreter.run();
        for (int k = 0; k < batch_vectors; ++k) {
            values[k][custom_count] = interpreter.result(k);
        }
        ++custom_count;
    }
}

void run_rich_fast_path(const Slice& slice, uint features, uint first, uint end, SlotQueue& queue) {
    constexpr uint any_force = simple_features | HAS_RICH_FORCES | HAS_SPEED_LIMIT | HAS_EXPRESSIONS;
    if ((features & ~any_force) == 0) {
        run_fast_path<any_force>(slice, first, end, queue);
    } else if ((features & HAS_CHANGING_COLLIDERS) == 0) {
        run_fast_path<ALL_FEATURES & ~HAS_CHANGING_COLLIDERS>(slice, first, end, queue);
    } else {
        run_fast_path<ALL_FEATURES>(slice, first, end, queue);
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
