// An effect made ready to run: checked, with its expressions compiled, its files loaded and its sizes worked out.
#pragma once

#include <mote/fields.hpp>
#include <unordered_map>

#include "assets/assets.hpp"
#include "base/geometry.hpp"
#include "expression/expression.hpp"

namespace mote {

/// Time is counted in ticks, about 72,000 a second, so that ages are exact and the same on every backend.
struct Timebase {
    explicit Timebase(const Effect& effect);

    [[nodiscard]] std::int64_t ticks(double seconds) const;  // `never` for infinity
    [[nodiscard]] double seconds(std::int64_t ticks) const { return static_cast<double>(ticks) / tick_rate; }

    static constexpr std::int64_t never = std::int64_t{1} << 60U;
    std::int64_t step_ticks;
    double tick_rate;
    std::uint32_t time_shift;  // fractional bits that fit beside a step's ticks in a word
    std::int64_t prewarm_ticks;
};

struct EmitterPlan {
    std::uint32_t features = 0;
    std::size_t force_set = 0;
    std::size_t parent = 0;  // itself, unless it is a child
    std::size_t root = 0;
    int depth = 0;
    std::int64_t slots_per_parent = 1;  // slots for each of its parent's
    std::int64_t factor = 1;            // slots for each of its root's
    std::int64_t longest_life = 0;
    std::int64_t span = 0;  // ticks from a birth until that particle and all its descendants are dead
    std::shared_ptr<const Texture> texture;
    int host_texture = -1;     // which of the host's it uses instead
    std::int64_t columns = 1;  // of its flipbook
    std::int64_t rows = 1;
};

/// The forces and colliders that act on some emitters, by their index in the effect.
struct ForceSetPlan {
    std::vector<std::size_t> forces;
    std::vector<std::size_t> colliders;
    std::uint32_t features = 0;
    auto operator<=>(const ForceSetPlan&) const = default;
};

struct BoundFormula {
    Formula formula;
    Bounds bounds;
};

struct PlacedProgram {
    Program program;
    std::uint32_t code_at = 0;
};

struct PlacedAsset {
    std::shared_ptr<const Asset> asset;
    std::uint32_t words_at = 0;
};

using HostHeights = std::map<std::string, std::shared_ptr<const Asset>>;

/// Formulas, programs and files are found by the address of their field in `effect`, so a plan cannot move.
class Plan {
public:
    /// Throws InputError.
    explicit Plan(Effect description, const HostHeights& heights = {});
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() = default;

    /// One past the effect's forces is a fluid that no force names, which carries every particle.
    [[nodiscard]] const Force& force(std::size_t index) const;
    /// The globals at time 0, with the effect's own parameters.
    [[nodiscard]] std::vector<double> initial_globals() const;

    /// Where a parameter lies among them.
    [[nodiscard]] std::size_t global_of(const std::string& parameter) const;

    Effect effect;
    Timebase time;
    std::vector<EmitterPlan> emitters;
    std::vector<std::size_t> order;  // parents before their children
    std::vector<ForceSetPlan> force_sets;
    std::unordered_map<const void*, BoundFormula> formulas;
    std::unordered_map<const std::string*, PlacedProgram> programs;
    std::unordered_map<const std::string*, PlacedAsset> files;  // a terrain's is under its collider's name
    std::vector<std::uint32_t> assets;
    double teleport_distance = forever;  // the least of its emitters'
    std::int64_t longest_span = 0;
    double largest_sample = 0;  // of its vector fields
    int registers = 0;          // the most that any program needs
};

/// Gives a plan's animated fields their values at one moment, held within their bounds.
class Evaluator {
public:
    Evaluator(const Plan& plan, std::span<const double> globals) : plan_(plan), globals_(globals) {}

    double operator()(const Scalar& field) const { return field.expression.empty() ? field.value : evaluate(&field).x; }
    dvec3 operator()(const Vector& field) const {
        return field.expression.empty() ? to_glm(field.value) : evaluate(&field);
    }
    /// Writes a program's uniforms at `at` in a block, and moves `at` past them.
    records::ProgramRecord bind(const std::string& field, std::uint32_t* block, std::size_t& at) const;

private:
    [[nodiscard]] dvec3 evaluate(const void* field) const;

    const Plan& plan_;
    std::span<const double> globals_;
};

/// Whether a value that may be an expression can be other than zero.
inline bool is_set(const Scalar& value) { return value.value != 0 || !value.expression.empty(); }

inline std::array<const std::string*, 4> birth_fields(const Emitter& e) {
    return {&e.birth.position, &e.birth.velocity, &e.birth.color, &e.birth.size};
}

}  // namespace mote
