// A step is two loops. The first streams through every slot and moves the particles that merely fly. The few that
// are born, die or have anything else to do are queued, and the second runs the whole physics on full vectors of them.
#include <bit>

#include "backend_cpu/kernels.hpp"
#include "base/limits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/step_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/storage.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

// Any slots. Lanes past `count` repeat the first, and are never written.
struct Scattered : Consecutive {
    const uint* slots;
    uint count;

    HWY_NOINLINE void fetch(int stream, uint* words) const {
        for (std::size_t component = 0; component < 4; ++component, words += lanes) {
            const uint* array = slice->arrays->words(stream, component);
            store_words(words, Uint(array[slots[0]]));
            for (uint lane = 1; lane < count; ++lane) {
                words[lane] = array[slots[lane]];
            }
        }
    }

    HWY_NOINLINE void scatter(int stream, uint chosen, const uint* words) const {
        uint* x = slice->arrays->words(stream, 0);
        const std::size_t stride = slice->arrays->stride;
        for (uint left = chosen & (~0U >> (32 - count)); left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            for (std::size_t component = 0; component < 4; ++component) {
                x[component * stride + slots[lane]] = words[component * lanes + static_cast<std::size_t>(lane)];
            }
        }
    }

    [[nodiscard]] HWY_INLINE StreamValue read(int stream) const {
        HWY_ALIGN uint words[4][lanes];
        fetch(stream, words[0]);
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
        Real registers[most_registers];
        result = interpret(code, uniforms, variables, &registers[0]);
    }

    HWY_INLINE static Real3 evaluate(const uint* code, const uint* uniforms, const Variables& variables) {
        Real3 result;
        interpret_into(code, uniforms, variables, result);
        return result;
    }
};

class Queue {
public:
    HWY_INLINE explicit Queue(const Slice& slice) : piece_(slice) {}

    HWY_INLINE void push(uint slot) {
        slots_[count_++] = slot;
        if (count_ == lanes) {
            flush();
        }
    }

    HWY_NOINLINE void flush() {
        if (count_ != 0) {
            std::fill(slots_ + count_, slots_ + lanes, slots_[0]);
            Physics<ALL_FEATURES, Scattered> physics(piece_.bindings, {{&piece_, 0}, slots_, count_});
            physics.step_slot(load_words(slots_));
            count_ = 0;
        }
    }

private:
    const Slice& piece_;
    HWY_ALIGN uint slots_[lanes];
    uint count_ = 0;
};

// Custom forces are interpreted for this many vectors at a time, ahead of the rest of their step.
constexpr int block_vectors = 4;
using CustomValues = Real3[block_vectors][limits::force_terms];

HWY_NOINLINE void evaluate_custom_forces(const Slice& slice, uint first, uint end, CustomValues& values) {
    Physics<ALL_FEATURES, Consecutive> physics(slice.bindings, {&slice, first});
    Real registers[most_registers * block_vectors];
    std::size_t found = 0;
    for (int i = 0; i < physics.force_count(); ++i) {
        const uint* words = slice.bindings.force_set_block + FORCES_AT + std::ptrdiff_t{i} * FORCE_WORDS;
        const auto& force = record_at<ForceRecord>(words);
        const auto& custom = record_at<CustomTerms>(words + FORCE_TERMS_AT);
        if (force.type != FORCE_CUSTOM) {
            continue;
        }
        Interpreter<block_vectors, Real*> interpreter{slice.bindings.assets + custom.program.code_at,
                                                      slice.bindings.force_set_block + custom.program.uniforms_at,
                                                      registers,
                                                      {}};
        for (int k = 0; k < block_vectors; ++k) {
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
        for (int k = 0; k < block_vectors; ++k) {
            values[k][found] = interpreter.result(k);
        }
        ++found;
    }
}

template <uint Allowed, uint Certain = 0>
HWY_NOINLINE void step_fast_path(const Slice& slice, uint first, uint end, Queue& queue) {
    Physics<Allowed, Consecutive, Certain> physics(slice.bindings, {&slice, first});
    uint* const position = slice.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = slice.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = slice.arrays->stride;
    CustomValues custom_values;
    for (uint slot = first; slot < end; slot += lanes) {
        prefetch(*slice.arrays, slot);
        physics.storage.first = slot;
        if (physics.has(HAS_EXPRESSIONS)) {
            const uint part = (slot - first) / lanes % block_vectors;
            if (part == 0) {
                evaluate_custom_forces(slice, slot, end, custom_values);
            }
            physics.storage.custom_values = custom_values[part];
        }
        auto particle = physics.load_particle(lane_numbers() + slot);
        const Mask eventful = physics.step_fast_path(particle);
        store_stream(position + slot, stride, stepped_words_by_stream[STREAM_POSITION],
                     make_stream_value(particle.position, particle.birth));
        store_stream(velocity + slot, stride, stepped_words_by_stream[STREAM_VELOCITY],
                     make_stream_value(particle.velocity, particle.tag));
        for (uint left = lane_bits(eventful); left != 0; left &= left - 1) {
            queue.push(slot + static_cast<uint>(std::countr_zero(left)));
        }
    }
}

}  // namespace

void step_slice(const Slice& slice) {
    constexpr uint plain = IS_COUNT;
    constexpr uint on_a_floor = IS_RING | HAS_COLLIDERS;
    constexpr uint simple = LEAN_FEATURES | HAS_STYLE | HAS_ORIGIN | HAS_SAMPLED_SHAPE;
    constexpr uint bouncing = simple | HAS_COLLIDERS;
    constexpr uint pushed = simple | HAS_RICH_FORCES | HAS_SPEED_LIMIT | HAS_EXPRESSIONS;
    constexpr uint carried = FEELS_FLUID | IS_TRACER;
    constexpr uint tracing = simple | carried | TAKES_FLUID_COLOR;
    Queue queue(slice);
    const uint first = slice.slots.first;
    const uint end = first + slice.slots.count;
    const auto& force_set = record_at<ForceSet>(slice.bindings.force_set_block);
    const bool steps = force_set.ticks != 0;
    // Only whole vectors coast, so no slot outside the slice is touched.
    const uint first_whole = steps ? std::min((first + lanes - 1) / lanes * lanes, end) : end;
    const uint end_whole = std::max(end / lanes * lanes, first_whole);
    for (uint slot = first; slot < first_whole; ++slot) {
        queue.push(slot);
    }
    // With no custom force, any expressions and shapes are for births, which coasting leaves out.
    const uint features =
        slice.features & ~(HAS_SAMPLED_SHAPE | ((slice.features & HAS_RICH_FORCES) == 0 ? HAS_EXPRESSIONS : 0) |
                           (stepped_words(STREAM_STYLE, slice.features) == 0 ? HAS_STYLE : 0));
    if (features == plain) {
        step_fast_path<plain, plain>(slice, first_whole, end_whole, queue);
    } else if (features == IS_RING) {
        step_fast_path<IS_RING, IS_RING>(slice, first_whole, end_whole, queue);
    } else if (features == on_a_floor && force_set.collider_count == 1) {
        step_fast_path<on_a_floor, on_a_floor>(slice, first_whole, end_whole, queue);
    } else if ((features & ~bouncing) == 0) {
        step_fast_path<bouncing>(slice, first_whole, end_whole, queue);
    } else if ((features & ~tracing) == 0 && (features & carried) == carried) {
        step_fast_path<tracing, carried>(slice, first_whole, end_whole, queue);
    } else if ((features & ~pushed) == 0) {
        step_fast_path<pushed>(slice, first_whole, end_whole, queue);
    } else {
        step_fast_path<ALL_FEATURES>(slice, first_whole, end_whole, queue);
    }
    for (uint slot = end_whole; slot < end; ++slot) {
        queue.push(slot);
    }
    queue.flush();
}

// Reads all eight arrays and writes the six that a step changes. `zero` hides that nothing changes.
void move_slice(const Slice& slice) {
    uint* const position = slice.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = slice.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = slice.arrays->stride;
    const Uint zero(slice.features & ~ALL_FEATURES);
    for (uint slot = slice.slots.first; slot + lanes <= slice.slots.first + slice.slots.count; slot += lanes) {
        prefetch(*slice.arrays, slot);
        const Uint nothing =
            (load_words(position + 3 * stride + slot) ^ load_words(velocity + 3 * stride + slot)) & zero;
        for (std::size_t at = slot; at < slot + 3 * stride; at += stride) {
            store_words(position + at, load_words(position + at) ^ nothing);
            store_words(velocity + at, load_words(velocity + at) ^ nothing);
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
