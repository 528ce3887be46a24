// The loop of a step's fast path, and the queue that feeds the general path. Highway includes this file once per
// instruction set.
#if defined(MOTE_FAST_PATH_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef MOTE_FAST_PATH_TOGGLE
#undef MOTE_FAST_PATH_TOGGLE
#else
#define MOTE_FAST_PATH_TOGGLE
#endif

#include "backend_cpu/storage.hpp"
#include "base/limits.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

/// These features cost the fast path so little that its variants share them.
inline constexpr uint simple_features = LEAN_FEATURES | HAS_STYLE | HAS_ORIGIN | HAS_SAMPLED_SHAPE;

/// Collects the slots that need the general path, and runs that path whenever they fill a vector.
class SlotQueue {
public:
    HWY_INLINE explicit SlotQueue(const Slice& slice) : slice_(slice) {}

    HWY_INLINE void push(uint slot) {
        slots_[count_++] = slot;
        if (count_ == lanes) {
            flush();
        }
    }

    /// Runs the general path on the queued slots, and empties the queue.
    void flush();

private:
    const Slice& slice_;
    HWY_ALIGN uint slots_[lanes];
    uint count_ = 0;
};

/// Custom forces are interpreted for this many vectors at a time, before the rest of the step, to spread the cost of
/// decoding each instruction.
inline constexpr int batch_vectors = 4;
using CustomValues = Real3[batch_vectors][limits::force_terms];

/// Evaluates every custom force for the batch of vectors that starts at slot `first`. It reads no slot from `end` on.
void evaluate_custom_forces(const Slice& slice, uint first, uint end, CustomValues& values);

/// Steps the whole vectors of slots from `first` up to `end`, and queues the slots that need the general path. The
/// template arguments are passed on to Physics.
template <uint Allowed, uint AlwaysOn = 0>
HWY_NOINLINE void run_fast_path(const Slice& slice, uint first, uint end, SlotQueue& queue) {
    Physics<Allowed, ConsecutiveSlots, AlwaysOn> physics(slice.bindings, {&slice, first});
    uint* const position = slice.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = slice.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = slice.arrays->stride;
    CustomValues custom_values;
    for (uint slot = first; slot < end; slot += lanes) {
        prefetch(*slice.arrays, slot);
        physics.storage.first = slot;
        if (physics.has(HAS_EXPRESSIONS)) {
            const uint in_batch = (slot - first) / lanes % batch_vectors;
            if (in_batch == 0) {
                evaluate_custom_forces(slice, slot, end, custom_values);
            }
            physics.storage.custom_values = custom_values[in_batch];
        }
        auto particle = physics.load_particle(lane_numbers() + slot);
        const Mask needs_general_path = physics.step_fast_path(particle);
        store_stream(position + slot, stride, stepped_words_by_stream[STREAM_POSITION],
                     make_stream_value(particle.position, particle.birth));
        store_stream(velocity + slot, stride, stepped_words_by_stream[STREAM_VELOCITY],
                     make_stream_value(particle.velocity, particle.tag));
        for (uint remaining = lane_bits(needs_general_path); remaining != 0; remaining &= remaining - 1) {
            queue.push(slot + static_cast<uint>(std::countr_zero(remaining)));
        }
    }
}

/// Runs the fast path for a combination of features that none of the lean variants in step_kernel.cpp covers.
void run_rich_fast_path(const Slice& slice, uint features, uint first, uint end, SlotQueue& queue);

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
