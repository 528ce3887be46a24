#include "plan/force_set.hpp"

#include <algorithm>

#include "plan/fluid_box.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

template <class... Types>
bool is(const Force& force) {
    return (std::holds_alternative<Types>(force.type) || ...);
}

bool has_falloff(const Force& force) { return force.falloff || is<Repulsion>(force); }
bool is_quadratic(const Force& force) { return is<Drag>(force) && is_set(std::get<Drag>(force.type).quadratic); }
// An eased force is a target velocity: it is multiplied by its `ease` rate, and adds drag at that rate.
bool is_eased(const Force& force) { return is_set(force.ease) && !is<Gravity, Drag, Wind, SpeedLimit>(force); }
// Returns whether the force's drag can differ from one particle to another.
bool has_varying_drag(const Force& force) {
    return is_quadratic(force) || (is<Drag, Wind>(force) && has_falloff(force)) ||
           (is_eased(force) && (has_falloff(force) || is<VectorField>(force)));
}

// A force that is the same everywhere is summed into the ForceSet record, so it costs nothing per particle.
bool is_summed(const Force& force) {
    return is<SpeedLimit>(force) || (is<Gravity, Drag, Wind>(force) && !has_falloff(force) && !is_quadratic(force));
}

// Evaluates forces at one moment. Each is either written to the block as a ForceRecord, or added to the sums that
// finish() stores.
class ForceSetPacker {
public:
    ForceSetPacker(const Plan& plan, const ForceSetNeeds& needs, const Moment& moment, const dvec3& origin,
                   std::uint32_t* block)
        : plan_(plan),
          moment_(moment),
          origin_(origin),
          value_(moment.value),
          block_(block),
          uniforms_at_(needs.uniforms_at()) {}

    void add(std::size_t index) {
        index_ = index;
        force_ = &plan_.force(index);
        const Space space = force_->space.value_or(is<Gravity, Wind>(*force_) ? Space::world : Space::local);
        pose_ = space == Space::local ? moment_.pose : Pose{};
        header_ = {};
        centre_ = pose_ * value_(force_->position) - origin_;
        header_.position = narrow(centre_);
        if (force_->falloff) {
            set_falloff(force_->falloff->min, force_->falloff->max);
        }
        gain_ = is_eased(*force_) ? value_(force_->ease) : 1;
        add_drag(is_eased(*force_) ? gain_ : 0);
        std::visit([this](const auto& type) { this->pack(type); }, force_->type);
    }

    void finish(ForceSet& force_set) const {
        force_set.acceleration = narrow(acceleration_);
        force_set.drag = narrow(drag_);
        force_set.speed_limit = narrow(speed_limit_);
        force_set.force_count = count_;
    }

private:
    void set_falloff(double start, double end) {
        header_.falloff_end = narrow(end);
        header_.falloff_scale = narrow(1 / std::max(end - start, 1e-9));
    }

    void add_drag(double rate) {
        if (has_varying_drag(*force_)) {
            header_.drag += narrow(rate);
        } else {
            drag_ += rate;
        }
    }

    template <class Terms>
    void append_force(int type, const Terms& terms) {
        header_.type = type;
        std::uint32_t* words = block_ + FORCES_AT + std::ptrdiff_t{count_++} * FORCE_WORDS;
        put_record(words, header_);
        put_record(words + FORCE_TERMS_AT, terms);
        header_.drag = 0;
    }

    // A pattern that fills all space may be centred far from the particles. This moves such a centre to the origin, and
    // returns the offset that the pattern must take up instead.
    dvec3 recentre() {
        if (force_->falloff || !is_far(centre_)) {
            return dvec3(0);
        }
        header_.position = {};
        return -centre_;
    }

    [[nodiscard]] float scaled(const Scalar& strength) const { return narrow(value_(strength) * gain_); }

    void add_uniform(const dvec3& acceleration) {
        if (is_summed(*force_)) {
            acceleration_ += pose_.rotation * acceleration;
        } else {
            append_force(FORCE_UNIFORM, UniformTerms{narrow(pose_.rotation * acceleration)});
        }
    }

    void pack(const Gravity& gravity) { add_uniform(value_(gravity.acceleration)); }

    void pack(const Drag& drag) {
        add_drag(value_(drag.rate));
        header_.quadratic_drag = narrow(value_(drag.quadratic));
        add_uniform(dvec3(0));
    }

    void pack(const Wind& wind) {
        add_drag(value_(wind.rate));
        add_uniform(value_(wind.velocity) * value_(wind.rate));
    }

    void pack(const Well& well) {
        append_force(FORCE_WELL,
                     WellTerms{scaled(well.strength), narrow(std::max(well.softening * well.softening, 1e-12))});
    }

    void pack(const Attractor& attractor) {
        append_force(FORCE_ATTRACTOR,
                     AttractorTerms{scaled(attractor.strength), narrow(std::max(attractor.radius, 1e-9))});
    }

    void pack(const Repulsion& repulsion) {
        set_falloff(0, repulsion.radius);
        append_force(FORCE_ATTRACTOR, AttractorTerms{-scaled(repulsion.strength), 1e-9F});
    }

    void pack(const Vortex& vortex) {
        append_force(FORCE_VORTEX, VortexTerms{narrow(pose_.rotation * unit_or(value_(vortex.axis), dvec3(0))),
                                               scaled(vortex.strength), narrow(vortex.radius), scaled(vortex.pull)});
    }

    // Drift moves successive octaves' lattices in opposite directions, mostly along Z, so that from the front the field
    // seems to change in place. The whole cells of the offset go into the hash, which keeps the remaining offset small
    // however long the effect runs.
    void pack(const Curl& curl) {
        const int octaves = static_cast<int>(curl.octaves);
        const double norm = std::sqrt(0.75 / (1 - std::ldexp(1.0, -2 * octaves)));
        for (int octave = 0; octave < octaves; ++octave) {
            const uint key = scalar::identity_key(static_cast<uint>(index_), static_cast<uint>(octave),
                                                  static_cast<uint>(plan_.effect.seed), 0x6d6f7465U);
            const dvec3 heading = dvec3(0.267, 0.178, 0.947) * (octave % 2 == 0 ? 1.0 : -1.0);
            const dvec3 drift_offset = heading * (curl.drift * moment_.elapsed) +
                                       recentre() * double{narrow(std::ldexp(curl.frequency, octave))};
            const dvec3 start(scalar::random_unit(key, 1), scalar::random_unit(key, 2), scalar::random_unit(key, 3));
            const dvec3 skewed = start + drift_offset + (drift_offset.x + drift_offset.y + drift_offset.z) / 3;
            const dvec3 whole = glm::floor(skewed);
            const auto wrap = [](double cells) { return static_cast<uint>(static_cast<std::int64_t>(cells)); };
            append_force(FORCE_CURL,
                         CurlTerms{scaled(curl.strength) * narrow(std::ldexp(norm, -octave)),
                                   narrow(std::ldexp(curl.frequency, octave)), narrow(skewed - whole),
                                   key + wrap(whole.x) * scalar::LATTICE_X + wrap(whole.y) * scalar::LATTICE_Y +
                                       wrap(whole.z) * scalar::LATTICE_Z});
        }
    }

    void pack(const VectorField& field) {
        const PlacedAsset& placed = plan_.forces[index_].field;
        const Grid& grid = placed.asset->grid;
        const dvec3 size = field.size ? to_glm(*field.size) : to_glm(grid.high) - to_glm(grid.low);
        const dvec3 low = field.size ? size * -0.5 : to_glm(grid.low);
        const dvec3 samples(grid.columns, grid.rows, grid.layers);
        dvec3 scale;
        for (int i = 0; i < 3; ++i) {
            // A field with no thickness along an axis extends along the whole of that axis.
            scale[i] = size[i] == 0 || (i == grid.depth_axis && samples[i] == 1) ? 0 : samples[i] / size[i];
        }
        const dquat rotation = pose_.rotation * from_degrees(value_(field.rotation));
        const dvec3 tiles = field.tile ? glm::mod(glm::conjugate(rotation) * recentre() * scale, samples) : dvec3(0);
        append_force(FORCE_FIELD,
                     FieldTerms{scaled(field.strength), narrow(rotation), narrow(tiles - low * scale - 0.5),
                                narrow(scale), field.tile ? 1U : 0U, grid_record(placed)});
    }

    void pack(const FluidForce& fluid) {
        append_force(FORCE_FLUID, FluidTerms{scaled(fluid.strength), is_eased(*force_) ? 0U : 1U});
    }

    void pack(const SpeedLimit& limit) { speed_limit_ = std::min(speed_limit_, value_(limit.speed)); }

    void pack(const CustomForce& custom) {
        append_force(FORCE_CUSTOM, CustomTerms{scaled(custom.strength), narrow(pose_.rotation),
                                               value_.bind(plan_.forces[index_].program, block_, uniforms_at_)});
    }

    const Plan& plan_;
    const Moment& moment_;
    dvec3 origin_;
    const Evaluator& value_;
    std::uint32_t* block_;
    std::size_t uniforms_at_;
    int count_ = 0;
    dvec3 acceleration_{0};
    double drag_ = 0;
    double speed_limit_ = 1e12;

    // These describe the force that is being packed.
    std::size_t index_ = 0;
    const Force* force_ = nullptr;
    Pose pose_;
    dvec3 centre_{0};  // From the origin.
    ForceRecord header_{};
    double gain_ = 1;
};

}  // namespace

ForceSetNeeds force_set_needs(const Plan& plan, const ForceSetPlan& force_set) {
    ForceSetNeeds needs{.fluid = plan.effect.fluid.has_value()};
    for (const std::size_t index : force_set.forces) {
        const Force& force = plan.force(index);
        needs.features |= is<SpeedLimit>(force) ? HAS_SPEED_LIMIT : 0;
        if (is_summed(force)) {
            continue;
        }
        needs.force_terms += is<Curl>(force) ? static_cast<std::size_t>(std::get<Curl>(force.type).octaves) : 1;
        needs.features |= (!is<Well, Curl, FluidForce>(force) || has_falloff(force) ? HAS_RICH_FORCES : 0) |
                          (has_varying_drag(force) ? HAS_VARYING_DRAG : 0);
        needs.features |= !is<FluidForce>(force) ? 0 : is_eased(force) ? HAS_FLUID_FORCE : HAS_FLUID_FORCE | IS_TRACER;
        if (is<CustomForce>(force)) {
            const Program& program = plan.forces[index].program.value().program;
            needs.uniforms += program.uniforms.size();
            needs.features |= HAS_EXPRESSIONS | (program.reads_birth_position ? HAS_ORIGIN : 0);
        }
    }
    for (const std::size_t index : force_set.colliders) {
        add_collider_needs(plan.effect.colliders[index], needs);
    }
    return needs;
}

bool has_own_motion(const Plan& plan, const Emitter& emitter, const ForceSetPlan& force_set) {
    const auto any_force = [&](auto matches) {
        return std::ranges::any_of(force_set.forces, [&](std::size_t index) { return matches(plan.force(index)); });
    };
    const bool launched = emitter.velocity != Vector{} || emitter.speed.min != 0 || emitter.speed.max != 0 ||
                          emitter.inherit_velocity != 0 || !emitter.birth.velocity.empty();
    const bool falls = any_force(is<Gravity>);
    const bool pushed = any_force([](const Force& force) { return !is<FluidForce, Drag, SpeedLimit>(force); });
    // Against a drag that acts everywhere, a push gives a plain tracer its terminal velocity, which needs no state.
    const bool damped = any_force([](const Force& force) {
        return !has_varying_drag(force) &&
               (is_eased(force) || (is<Drag>(force) && is_set(std::get<Drag>(force.type).rate)) ||
                (is<Wind>(force) && is_set(std::get<Wind>(force.type).rate)));
    });
    return launched || falls || (pushed && !damped);
}

PackedForceSet pack_force_set(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs,
                              PassInputs& inputs, std::vector<std::uint32_t>& table, std::size_t at) {
    std::uint32_t* const block = &table[at];
    ForceSet record{};
    record.start = static_cast<uint>(inputs.start);
    record.ticks = static_cast<uint>(inputs.ticks);
    record.time_shift = plan.time.time_shift;
    record.tick_seconds = narrow(plan.time.seconds(1));
    const Moment middle = inputs.at(plan, 0.5);
    ForceSetPacker packer(plan, needs, middle, inputs.origin, block);
    // Wells without falloff come first, because the physics has a faster loop for them.
    for (const bool plain_wells : {true, false}) {
        for (const std::size_t index : force_set.forces) {
            if (const Force& force = plan.force(index); (is<Well>(force) && !has_falloff(force)) == plain_wells) {
                packer.add(index);
                record.well_count += plain_wells ? 1 : 0;
            }
        }
    }
    packer.finish(record);
    const scalar::Weights weights =
        scalar::step_weights(record.drag, scalar::to_real(record.ticks) * record.tick_seconds);
    record.weights = {weights.decay, weights.gain, weights.drift_before, weights.drift_after};
    record.collider_count = static_cast<int>(needs.surfaces);
    record.colliders_at = static_cast<int>(needs.colliders_at());
    record.fluid_at = static_cast<int>(needs.fluid_at());
    put_record(block, record);
    if (needs.fluid) {
        put_record(block + needs.fluid_at(), fluid_record(plan, middle, inputs.origin));
    }
    return pack_colliders(plan, force_set, needs, inputs, table, at);
}

}  // namespace mote
