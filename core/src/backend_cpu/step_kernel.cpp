// A step on the CPU has two paths. The fast path streams through every slot and integrates the particles that only
// move. It queues the few that are born, die or have any other event, and the general path runs the whole physics on
// full vectors of those.
#include "backend_cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/step_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/fast_path.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

void step_slice(const Slice& slice) {
    // Each of these combinations of features has a lean variant of the fast path.
    constexpr uint count_only = IS_COUNT;
    constexpr uint ring_with_collider = IS_RING | HAS_COLLIDERS;
    constexpr uint simple_with_colliders = simple_features | HAS_COLLIDERS;
    constexpr uint tracer = HAS_FLUID_FORCE | IS_TRACER;
    constexpr uint simple_with_tracer = simple_features | tracer | USES_FLUID_COLOR;
    SlotQueue queue(slice);
    const uint first = slice.slots.first;
    const uint end = first + slice.slots.count;
    const auto& force_set = record_at<ForceSet>(slice.bindings.force_set_block);
    const bool has_fast_path =
        force_set.ticks != 0 && record_at<EmitterRecord>(slice.bindings.emitter_block).origin_moved == 0;
    // The fast path takes only whole vectors, so that it touches no slot outside the slice. The slots at either end are
    // queued, as are all the slots in a pass that has no duration or moves the origin.
    const uint first_whole = has_fast_path ? std::min((first + lanes - 1) / lanes * lanes, end) : end;
    const uint end_whole = std::max(end / lanes * lanes, first_whole);
    for (uint slot = first; slot < first_whole; ++slot) {
        queue.push(slot);
    }
    // Drop the features that only births use: sampled shapes, expressions if there can be no custom force, and the
    // style stream if a step does not write it.
    const uint features =
        slice.features & ~(HAS_SAMPLED_SHAPE | ((slice.features & HAS_RICH_FORCES) == 0 ? HAS_EXPRESSIONS : 0) |
                           (stepped_words(STREAM_STYLE, slice.features) == 0 ? HAS_STYLE : 0));
    if (features == count_only) {
        run_fast_path<count_only, count_only>(slice, first_whole, end_whole, queue);
    } else if (features == IS_RING) {
        run_fast_path<IS_RING, IS_RING>(slice, first_whole, end_whole, queue);
    } else if (features == ring_with_collider && force_set.collider_count == 1) {
        run_fast_path<ring_with_collider, ring_with_collider>(slice, first_whole, end_whole, queue);
    } else if ((features & ~simple_with_colliders) == 0) {
        run_fast_path<simple_with_colliders>(slice, first_whole, end_whole, queue);
    } else if ((features & ~simple_with_tracer) == 0 && (features & tracer) == tracer) {
        run_fast_path<simple_with_tracer, tracer>(slice, first_whole, end_whole, queue);
    } else {
        run_rich_fast_path(slice, features, first_whole, end_whole, queue);
    }
    for (uint slot = end_whole; slot < end; ++slot) {
        queue.push(slot);
    }
    queue.flush();
}

// Reads all eight arrays and writes the six that a step changes. The compiler cannot tell that `zero` is zero, so it
// keeps the loads and stores.
void move_slice(const Slice& slice) {
    uint* const position = slice.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = slice.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = slice.arrays->stride;
    const Uint zero(slice.features & ~ALL_FEATURES);
    for (uint slot = slice.slots.first; slot + lanes <= slice.slots.first + slice.slots.count; slot += lanes) {
        prefetch(*slice.arrays, slot);
        const Uint no_change =
            (load_words(position + 3 * stride + slot) ^ load_words(velocity + 3 * stride + slot)) & zero;
        for (std::size_t at = slot; at < slot + 3 * stride; at += stride) {
            store_words(position + at, load_words(position + at) ^ no_change);
            store_words(velocity + at, load_words(velocity + at) ^ no_change);
        }
    }
}

const char* target_name() { return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET); }

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(step_slice);
HWY_EXPORT(move_slice);
HWY_EXPORT(target_name);

void step_slice(const Slice& slice) { HWY_DYNAMIC_DISPATCH(step_slice)(slice); }
void move_slice(const Slice& slice) { HWY_DYNAMIC_DISPATCH(move_slice)(slice); }
std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace mote
#endif
