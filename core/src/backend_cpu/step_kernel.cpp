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
            const uint* array = piece->arrays->words(stream, component);
            store_words(words, Uint(array[slots[0]]));
            for (uint lane = 1; lane < count; ++lane) {
                words[lane] = array[slots[lane]];
            }
        }
    }

    HWY_NOINLINE void scatter(int stream, uint chosen, const uint* words) const {
        uint* x = piece->arrays->words(stream, 0);
        const std::size_t stride = piece->arrays->stride;
        for (uint left = chosen & (~0U >> (32 - count)); left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            for (std::size_t component = 0; component < 4; ++component) {
                x[component * stride + slots[lane]] = words[component * lanes + static_cast<std::size_t>(lane)];
            }
        }
    }

    [[nodiscard]] HWY_INLINE Quad read(int stream) const {
        HWY_ALIGN uint words[4][lanes];
        fetch(stream, words[0]);
        return make_quad(
            Real3(from_bits(load_words(words[0])), from_bits(load_words(words[1])), from_bits(load_words(words[2]))),
            load_words(words[3]));
    }

    HWY_INLINE void write(int stream, const Mask& where, const Quad& quad) const {
        HWY_ALIGN uint words[4][lanes];
        store_words(words[0], bits_of(quad.xyz.x));
        store_words(words[1], bits_of(quad.xyz.y));
        store_words(words[2], bits_of(quad.xyz.z));
        store_words(words[3], quad.w);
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
    HWY_INLINE explicit Queue(const Piece& piece) : piece_(piece) {}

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
    const Piece& piece_;
    HWY_ALIGN uint slots_[lanes];
    uint count_ = 0;
};

HWY_INLINE void store_vector(uint* x, std::size_t stride, const Real3& v) {
    store_words(x, bits_of(v.x));
    store_words(x + stride, bits_of(v.y));
    store_words(x + 2 * stride, bits_of(v.z));
}

// Custom forces are interpreted for this many vectors at a time, ahead of the rest of their step.
constexpr int block_vectors = 4;
using CustomValues = Real3[block_vectors][limits::force_terms];

HWY_NOINLINE void evaluate_custom_forces(const Piece& piece, uint first, uint end, CustomValues& values) {
    Physics<ALL_FEATURES, Consecutive> physics(piece.bindings, {&piece, first});
    Real registers[most_registers * block_vectors];
    std::size_t found = 0;
    for (int i = 0; i < physics.force_count(); ++i) {
        const uint* words = piece.bindings.scene_block + FORCES_AT + std::ptrdiff_t{i} * FORCE_WORDS;
        const auto& force = record_at<ForceRecord>(words);
        const auto& custom = record_at<CustomTerms>(words + FORCE_TERMS_AT);
        if (force.type != FORCE_CUSTOM) {
            continue;
        }
        Interpreter<block_vectors, Real*> interpreter{piece.bindings.assets + custom.program.code_at,
                                                      piece.bindings.scene_block + custom.program.uniforms_at,
                                                      registers,
                                                      {}};
        for (int k = 0; k < block_vectors; ++k) {
            physics.storage.first = std::min(first + static_cast<uint>(k) * lanes, end - lanes);
            const Real lead = physics.lead_of(physics.scene.weights.lead, physics.seconds_of(physics.scene.ticks));
            const auto midway = physics.drifted(physics.load_particle(lane_numbers() + physics.storage.first), lead);
            interpreter.load(k, physics.custom_variables(custom, midway.position - Real3(force.position),
                                                         physics.variables_of(midway, physics.scene.start, lead)));
        }
        interpreter.run();
        for (int k = 0; k < block_vectors; ++k) {
            values[k][found] = interpreter.result(k);
        }
        ++found;
    }
}

template <uint Allowed, uint Certain = 0>
HWY_NOINLINE void coast(const Piece& piece, uint first, uint end, Queue& queue) {
    Physics<Allowed, Consecutive, Certain> physics(piece.bindings, {&piece, first});
    uint* const position = piece.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = piece.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = piece.arrays->stride;
    CustomValues custom_values;
    for (uint slot = first; slot < end; slot += lanes) {
        prefetch(*piece.arrays, slot);
        physics.storage.first = slot;
        if (physics.has(HAS_EXPRESSIONS)) {
            const uint part = (slot - first) / lanes % block_vectors;
            if (part == 0) {
                evaluate_custom_forces(piece, slot, end, custom_values);
            }
            physics.storage.custom_values = custom_values[part];
        }
        auto particle = physics.load_particle(lane_numbers() + slot);
        const Mask eventful = physics.coast(particle);
        store_vector(position + slot, stride, particle.position);
        store_vector(velocity + slot, stride, particle.velocity);
        for (uint left = lane_bits(eventful); left != 0; left &= left - 1) {
            queue.push(slot + static_cast<uint>(std::countr_zero(left)));
        }
    }
}

}  // namespace

void step_piece(const Piece& piece) {
    constexpr uint plain = IS_COUNT;
    constexpr uint on_a_floor = IS_RING | HAS_COLLIDERS;
    constexpr uint simple = LEAN_FEATURES | HAS_STYLE | HAS_ORIGIN | HAS_SAMPLED_SHAPE;
    constexpr uint bouncing = simple | HAS_COLLIDERS;
    constexpr uint pushed = simple | HAS_RICH_FORCES | HAS_SPEED_LIMIT | HAS_EXPRESSIONS;
    constexpr uint carried = FEELS_FLUID | IS_TRACER;
    constexpr uint tracing = simple | carried | TAKES_FLUID_COLOR;
    Queue queue(piece);
    const uint first = piece.slots.first;
    const uint end = first + piece.slots.count;
    const auto& scene = record_at<SceneRecord>(piece.bindings.scene_block);
    const bool steps = scene.ticks != 0;
    // Only whole vectors coast, so no slot outside the piece is touched.
    const uint first_whole = steps ? std::min((first + lanes - 1) / lanes * lanes, end) : end;
    const uint end_whole = std::max(end / lanes * lanes, first_whole);
    for (uint slot = first; slot < first_whole; ++slot) {
        queue.push(slot);
    }
    // With no custom force, any expressions and shapes are for births, which coasting leaves out.
    const uint features =
        piece.features & ~(HAS_SAMPLED_SHAPE | ((piece.features & HAS_RICH_FORCES) == 0 ? HAS_EXPRESSIONS : 0) |
                           ((piece.features & TAKES_FLUID_COLOR) == 0 ? HAS_STYLE : 0));
    if (features == plain) {
        coast<plain, plain>(piece, first_whole, end_whole, queue);
    } else if (features == IS_RING) {
        coast<IS_RING, IS_RING>(piece, first_whole, end_whole, queue);
    } else if (features == on_a_floor && scene.collider_count == 1) {
        coast<on_a_floor, on_a_floor>(piece, first_whole, end_whole, queue);
    } else if ((features & ~bouncing) == 0) {
        coast<bouncing>(piece, first_whole, end_whole, queue);
    } else if ((features & ~tracing) == 0 && (features & carried) == carried) {
        coast<tracing, carried>(piece, first_whole, end_whole, queue);
    } else if ((features & ~pushed) == 0) {
        coast<pushed>(piece, first_whole, end_whole, queue);
    } else {
        coast<ALL_FEATURES>(piece, first_whole, end_whole, queue);
    }
    for (uint slot = end_whole; slot < end; ++slot) {
        queue.push(slot);
    }
    queue.flush();
}

// Reads all eight arrays and writes the six that a step changes. `zero` hides that nothing changes.
void move_piece(const Piece& piece) {
    uint* const position = piece.arrays->words(STREAM_POSITION, 0);
    uint* const velocity = piece.arrays->words(STREAM_VELOCITY, 0);
    const std::size_t stride = piece.arrays->stride;
    const Uint zero(piece.features & ~ALL_FEATURES);
    for (uint slot = piece.slots.first; slot + lanes <= piece.slots.first + piece.slots.count; slot += lanes) {
        prefetch(*piece.arrays, slot);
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

HWY_EXPORT(step_piece);
HWY_EXPORT(move_piece);
HWY_EXPORT(target_name);

void step_piece(const Piece& piece) { HWY_DYNAMIC_DISPATCH(step_piece)(piece); }
void move_piece(const Piece& piece) { HWY_DYNAMIC_DISPATCH(move_piece)(piece); }
std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace mote
#endif
