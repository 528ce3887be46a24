// An effect made ready to run: checked, with its expressions compiled, its files loaded and its sizes worked out.
#pragma once

#include <mote/fields.hpp>

#include "assets/assets.hpp"
#include "base/geometry.hpp"
#include "expression/expression.hpp"

namespace mote {

/// Time is counted in ticks, about 72,000 a second, so that ages are exact and the same on every backend.
struct Timebase {
    explicit Timebase(const Effect& effect);

    /// Rounds to the nearest tick. Infinity gives `never`.
    [[nodiscard]] std::int64_t ticks(double seconds) const;
    [[nodiscard]] double seconds(std::int64_t ticks) const { return static_cast<double>(ticks) / tick_rate; }

    static constexpr std::int64_t never = std::int64_t{1} << 60U;
    std::int64_t step_ticks;   ///< The length of one step.
    double tick_rate;          ///< Ticks per second.
    std::uint32_t time_shift;  ///< How many fractional bits fit in a word beside a step's ticks.
    std::int64_t prewarm_ticks;
};

/// A per-particle expression, and where its bytecode starts among the plan's assets.
struct PlacedProgram {
    Program program;
    std::uint32_t code_at = 0;
};

/// A file's data, and where its words start among the plan's assets. `asset` is null where there is no file.
struct PlacedAsset {
    std::shared_ptr<const Asset> asset;
    std::uint32_t words_at = 0;
};

struct ForcePlan {
    std::optional<PlacedProgram> program;  ///< A custom force's acceleration.
    PlacedAsset field;                     ///< A vector field's samples.
};

struct ColliderPlan {
    PlacedAsset heights;  ///< The samples of a height field or a terrain.
};

/// What the plan has worked out about one emitter. Its root is its ancestor that has no parent, or else itself.
struct EmitterPlan {
    std::uint32_t features = 0;
    std::size_t force_set = 0;  ///< An index into Plan::force_sets.
    std::size_t parent = 0;     ///< The index of its parent, or its own index if it has none.
    std::size_t root = 0;
    int depth = 0;  ///< The number of its ancestors.
    /// How many slots it has for each slot of its parent. They differ only for the children of bounces.
    std::int64_t min_slots_per_parent = 1;
    std::int64_t max_slots_per_parent = 1;
    std::int64_t max_lifetime = 0;  ///< In ticks. It is Timebase::never if the particles are immortal.
    /// The most ticks from a particle's birth until that particle and all its descendants are dead.
    std::int64_t family_lifetime = 0;
    PlacedAsset shape;  ///< The triangles of a mesh shape, or the pixels of an image shape.
    std::array<std::optional<PlacedProgram>, 4> birth_programs;  ///< In the order of birth_expressions().
    std::size_t texture = 0;                                     ///< Its index among the plan's textures.
    int host_texture = -1;                                       ///< The host's texture that replaces `texture`, or -1.
    std::int64_t columns = 1;                                    ///< The columns and rows of frames in its flipbook.
    std::int64_t rows = 1;
};

/// The forces and colliders that act on some emitters, by their index in the effect.
struct ForceSetPlan {
    std::vector<std::size_t> forces;
    std::vector<std::size_t> colliders;
    std::uint32_t features = 0;
    auto operator<=>(const ForceSetPlan&) const = default;
};

/// The heights that System::set_heights() has supplied, by the collider's name.
using HostHeights = std::map<std::string, std::shared_ptr<const Asset>>;

/// A plan never changes once it is made, so any number of systems, on any threads, can share one.
class Plan {
public:
    /// Throws InputError if the effect, or a file that it names, is not valid.
    explicit Plan(Effect description, const HostHeights& heights = {});

    /// Returns one of the effect's forces. The index one past the last is the implicit fluid force, which carries every
    /// particle when the effect has a fluid but no force that refers to it.
    [[nodiscard]] const Force& force(std::size_t index) const;
    /// Returns the values that expressions read at time 0, with the parameters as the effect sets them.
    [[nodiscard]] std::vector<double> initial_globals() const;

    /// Returns the index of a parameter's first component among the globals.
    [[nodiscard]] std::size_t global_index(const std::string& parameter) const;

    /// Keeps the formula for a Scalar or Vector of `effect`, and marks the field with the formula's index.
    template <class Value>
    void add_formula(Value& field, Formula formula, const Bounds& bounds) {
        field.formula_ = formulas_.size();
        formulas_.push_back({std::move(formula), bounds});
    }
    /// Evaluates such a field, or a copy of one, within its bounds. A scalar's value is in every component.
    template <class Value>
    [[nodiscard]] dvec3 evaluate(const Value& field, std::span<const double> globals) const {
        return formulas_.at(field.formula_).evaluate(globals);
    }

    Effect effect;
    Timebase time;
    std::vector<EmitterPlan> emitters;
    std::vector<std::size_t> order;  ///< The emitters' indices, sorted so that parents come before their children.
    std::vector<ForceSetPlan> force_sets;
    std::vector<ForcePlan> forces;
    std::vector<ColliderPlan> colliders;
    std::vector<std::shared_ptr<const Texture>> textures;  ///< The sprites' textures, each listed once.
    std::vector<std::uint32_t> assets;     ///< The words of all files and bytecode, which the physics reads.
    double teleport_distance = forever;    ///< The smallest of the root emitters' teleport distances.
    std::int64_t max_family_lifetime = 0;  ///< The longest of the emitters' family lifetimes, in ticks.
    double max_field_sample = 0;           ///< The largest absolute sample in any vector field.
    int registers = 0;                     ///< The most registers that any program needs.

private:
    struct BoundedFormula {
        Formula formula;
        Bounds bounds;

        [[nodiscard]] dvec3 evaluate(std::span<const double> globals) const;
    };

    std::vector<BoundedFormula> formulas_;
};

/// Evaluates a plan's animated fields at one moment, and clamps each to its bounds.
class Evaluator {
public:
    Evaluator(const Plan& plan, std::span<const double> globals) : plan_(plan), globals_(globals) {}

    double operator()(const Scalar& field) const {
        return field.expression.empty() ? field.value : plan_.evaluate(field, globals_).x;
    }
    dvec3 operator()(const Vector& field) const {
        return field.expression.empty() ? to_glm(field.value) : plan_.evaluate(field, globals_);
    }
    /// Writes a program's uniforms at `at` in a block, and moves `at` past them.
    records::ProgramRecord bind(const std::optional<PlacedProgram>& placed, std::uint32_t* block,
                                std::size_t& at) const;

private:
    const Plan& plan_;
    std::span<const double> globals_;
};

/// Returns whether a value can be other than zero. Any expression can.
inline bool is_set(const Scalar& value) { return value.value != 0 || !value.expression.empty(); }

/// Returns an emitter's birth expressions in the order of their evaluation.
inline std::array<const std::string*, 4> birth_expressions(const Emitter& e) {
    return {&e.birth.position, &e.birth.velocity, &e.birth.color, &e.birth.size};
}

}  // namespace mote
