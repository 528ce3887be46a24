// Counts the physics' arithmetic, by compiling it with number types that count every operation on them.
#include "arithmetic.hpp"
#include "portable/scalar.hpp"
#include "simulation/simulation.hpp"

#define FN inline

namespace mote::counting {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace): the physics names them bare, as GLSL must

std::size_t operations = 0;

template <class Value>
struct Counted {
    Value value{};
    Counted() = default;
    Counted(Value x) : value(x) {}
};

using Real = Counted<float>;
using Uint = Counted<uint>;
using Mask = bool;

struct Real3 {
    Real x, y, z;
    Real3() = default;
    Real3(Real first, Real second, Real third) : x(first), y(second), z(third) {}
    explicit Real3(const vec3& v) : x(v.x), y(v.y), z(v.z) {}
};

struct WordRun {
    Uint first, second, third, fourth;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MOTE_OPERATOR(Result, sign, Type) \
    [[maybe_unused]] Result operator sign(Type a, Type b) { return ++operations, a.value sign b.value; }
#define MOTE_FUNCTION(Result, name, Type, cost) \
    Result name(Type a) { return operations += (cost), scalar::name(a.value); }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
MOTE_OPERATOR(Real, +, Real) MOTE_OPERATOR(Real, -, Real) MOTE_OPERATOR(Real, *, Real) MOTE_OPERATOR(Real, /, Real)
MOTE_OPERATOR(Mask, <, Real) MOTE_OPERATOR(Mask, <=, Real) MOTE_OPERATOR(Mask, >, Real) MOTE_OPERATOR(Mask, >=, Real)
MOTE_OPERATOR(Uint, +, Uint) MOTE_OPERATOR(Uint, -, Uint) MOTE_OPERATOR(Uint, *, Uint) MOTE_OPERATOR(Uint, &, Uint)
MOTE_OPERATOR(Uint, |, Uint) MOTE_OPERATOR(Uint, ^, Uint) MOTE_OPERATOR(Uint, <<, Uint) MOTE_OPERATOR(Uint, >>, Uint)
MOTE_OPERATOR(Mask, <, Uint) MOTE_OPERATOR(Mask, >, Uint) MOTE_OPERATOR(Mask, ==, Uint) MOTE_OPERATOR(Mask, !=, Uint)
MOTE_FUNCTION(Real, abs, Real, 1) MOTE_FUNCTION(Real, floor, Real, 1) MOTE_FUNCTION(Real, sqrt, Real, 1)
MOTE_FUNCTION(Real, reciprocal_sqrt, Real, 2) MOTE_FUNCTION(Real, to_real, Uint, 1) MOTE_FUNCTION(Uint, to_uint, Real, 1)
MOTE_FUNCTION(Uint, bits_of, Real, 0) MOTE_FUNCTION(Real, from_bits, Uint, 0)
    // clang-format on

    Real
    operator-(Real a) {
    return ++operations, -a.value;
}
Real min(Real a, Real b) { return a < b ? a : b; }
Real max(Real a, Real b) { return a > b ? a : b; }
Real select(Mask where, Real a, Real b) { return ++operations, where ? a : b; }
Uint select(Mask where, Uint a, Uint b) { return ++operations, where ? a : b; }
bool any_lane(Mask mask) { return mask; }
Uint gather_words(const uint* words, Uint at) { return words[at.value]; }
WordRun gather_run(const uint* words, Uint at) {
    return {words[at.value], words[at.value + 1], words[at.value + 2], words[at.value + 3]};
}
WordRun gather_quad(const uint* words, Uint at) { return gather_run(words, at << 2U); }

#include "portable/common.inc"
// This order matters.
#include "portable/emitter_physics.inc"

// Reads a slot from the backend, but keeps writes in a local map, so that counting does not change the system.
struct Storage {
    Backend* backend;
    std::size_t emitter;
    std::size_t parent;
    uint slot;
    std::map<int, StreamValue> written;

    [[nodiscard]] StreamValue fetch(std::size_t source_emitter, int stream, uint at) const {
        StreamEntry entry{};
        backend->read(source_emitter, stream, at, {&entry, 1});
        return make_stream_value({entry.xyz[0], entry.xyz[1], entry.xyz[2]}, entry.w);
    }
    [[nodiscard]] StreamValue read(int stream) const {
        return written.contains(stream) ? written.at(stream) : fetch(emitter, stream, slot);
    }
    [[nodiscard]] StreamValue read_parent(int stream, Uint at) const { return fetch(parent, stream, at.value); }
    void write(int stream, bool where, const StreamValue& value) {
        if (where) {
            written[stream] = value;
        }
    }
    static Real3 evaluate(const uint* code, const uint* uniforms, const Variables& variables) {
        std::array<Real, max_registers> registers;
        return interpret(code, uniforms, variables, registers.data());
    }
};

}  // namespace
}  // namespace mote::counting

// The table still describes the last step, so this repeats that step for a sample of the slots.
double mote::bench::operations_per_slot(System& system) {
    Simulation& simulation = system.simulation();
    const JobList list = simulation.frame_snapshot().live;
    constexpr std::uint32_t samples = 500;
    double total = 0;
    double slots = 0;
    for (const Job& job : list.jobs) {
        const records::Bindings bindings{
            &list.table[job.emitter_at], &list.table[job.force_set_at], list.table.data(),
            simulation.plan().assets.data(),
            simulation.fluid() != nullptr ? simulation.fluid()->nodes() : records::FluidNodes{}};
        for (const SlotRange& range : job.live) {
            counting::operations = 0;
            for (std::uint32_t i = 0; i < samples && range.count != 0; ++i) {
                const std::uint32_t slot = range.first + scalar::hash_word(i) % range.count;
                counting::Physics<records::ALL_FEATURES, counting::Storage> physics(
                    bindings,
                    {&simulation.backend(), job.emitter, simulation.layout().emitters[job.emitter].parent, slot, {}});
                if (auto particle = physics.load_particle(slot); physics.step_fast_path(particle)) {
                    physics.step_slot(slot);
                }
            }
            total += static_cast<double>(counting::operations) / samples * range.count;
            slots += range.count;
        }
    }
    return total / std::max(slots, 1.0);
}
