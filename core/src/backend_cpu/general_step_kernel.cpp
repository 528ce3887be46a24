// The general path of a step: the whole physics, with every feature, for the slots that the fast path has queued.
#include <algorithm>

#include "backend_cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/general_step_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/fast_path.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

// The storage through which Physics reaches an arbitrary list of slots. Lanes from `count` on repeat the first slot,
// and are never written.
struct ScatteredSlots : ConsecutiveSlots {
    const uint* slots;
    uint count;

    // Copies the slots' entries of a stream into `words`, as four vectors.
    HWY_NOINLINE void gather(int stream, uint* words) const {
        for (std::size_t component = 0; component < 4; ++component, words += lanes) {
            const uint* array = slice->arrays->words(stream, component);
            store_words(words, Uint(array[slots[0]]));
            for (uint lane = 1; lane < count; ++lane) {
                words[lane] = array[slots[lane]];
            }
        }
    }

    // Copies four vectors from `words` into a stream, for the lanes whose bits are set in `lane_mask`.
    HWY_NOINLINE void scatter(int stream, uint lane_mask, const uint* words) const {
        uint* x = slice->arrays->words(stream, 0);
        const std::size_t stride = slice->arrays->stride;
        for (uint remaining = lane_mask & (~0U >> (32 - count)); remaining != 0; remaining &= remaining - 1) {
            const int lane = std::countr_zero(remaining);
            for (std::size_t component = 0; component < 4; ++component) {
                x[component * stride + slots[lane]] = words[component * lanes + static_cast<std::size_t>(lane)];
            }
        }
    }

    [[nodiscard]] HWY_INLINE StreamValue read(int stream) const {
        HWY_ALIGN uint words[4][lanes];
        gather(stream, words[0]);
        return make_stream_value(
            Real3(from_bits(load_words(words[0])), from_bits(load_words(words[1])), from_bits(load_words(words[2]))),
            load_words(words[3]));
    }

    HWY_INLINE void write(int stream, const Mask& where, const StreamValue& value) const {
        HWY_ALIGN uint words[4][lanes];
        store_words(words[0], bits_of(value.xyz.x));
        store_words(words[1], bits_of(value.xyz.y));
        store_words(words[2], bits_of(value.xyz.z));
        store_words(words[3], value.w);
        scatter(stream, lane_bits(where), words[0]);
    }

    HWY_NOINLINE static void interpret_into(const uint* code, const uint* uniforms, const Variables& variables,
                                            Real3& result) {
        Real registers[max_registers];
        result = interpret(code, uniforms, variables, &registers[0]);
    }

    HWY_INLINE static Real3 evaluate(const uint* code, const uint* uniforms, const Variables& variables) {
        Real3 result;
        interpret_into(code, uniforms, variables, result);
        return result;
    }
};

}  // namespace

void SlotQueue::flush() {
    if (count_ != 0) {
        std::fill(slots_ + count_, slots_ + lanes, slots_[0]);
        Physics<ALL_FEATURES, ScatteredSlots> physics(slice_.bindings, {{&slice_, 0}, slots_, count_});
        physics.step_slot(load_words(slots_));
        count_ = 0;
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
