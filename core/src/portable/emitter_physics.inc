// The physics of one emitter, as a class whose members are the functions of core/physics. scalar.hpp and simd.hpp each
// include this file. physics/particle.glsl describes the functions that are defined here for the physics to call.
//
// `Storage` supplies the particle's streams and runs its expressions. Features outside `Allowed` are compiled out, and
// features in `AlwaysOn` are assumed without a test. If `AlwaysOn` has HAS_COLLIDERS, there must be exactly one
// collider.
template <uint Allowed, class Storage, uint AlwaysOn = 0>
struct Physics {
    Storage storage;
    const Bindings bindings;
    const EmitterRecord& emitter;
    const ForceSet& force_set;
    const uint features;

    FN Physics(const Bindings& where, const Storage& streams)
        : storage(streams),
          bindings(where),
          emitter(record_at<EmitterRecord>(where.emitter_block)),
          force_set(record_at<ForceSet>(where.force_set_block)),
          features(emitter.features) {}

    FN StreamValue read_stream(int stream) const { return storage.read(stream); }
    FN StreamValue read_parent(int stream, const Uint& slot) const { return storage.read_parent(stream, slot); }
    FN void write_stream(int stream, const Mask& where, const StreamValue& value) {
        storage.write(stream, where, value);
    }

    FN bool has(uint any) const { return (any & AlwaysOn) != 0 || (features & any & Allowed) != 0; }
    FN const uint* words_of(int block) const {
        return block == EMITTER_BLOCK ? bindings.emitter_block : bindings.force_set_block;
    }
    FN Uint gather(int space, const Uint& at) const {
        return gather_words(space == ASSET_SPACE ? bindings.assets : bindings.table, at);
    }
    FN WordRun asset_run(const Uint& at) const { return gather_run(bindings.assets, at); }
    FN WordRun fluid_node(const Uint& at, uint shift) const {
        return gather_quad(bindings.fluid.nodes + 4 * std::size_t{shift}, at);
    }
    FN WordRun fluid_heat_and_light(const Uint& at, uint shift) const {
        return gather_run(bindings.fluid.heat_and_light + shift, at);
    }

    FN int shape_type() const { return emitter.shape.type; }
    FN int well_count() const { return force_set.well_count; }
    FN int force_count() const { return force_set.force_count; }
    FN int force_type(int i) const { return static_cast<int>(bindings.force_set_block[FORCES_AT + i * FORCE_WORDS]); }
    FN int collider_count() const { return (AlwaysOn & HAS_COLLIDERS) != 0 ? 1 : force_set.collider_count; }
    FN int collider_type(int i) const {
        return static_cast<int>(bindings.force_set_block[force_set.colliders_at + i * COLLIDER_WORDS]);
    }
    FN Real3 evaluate(int block, const ProgramRecord& program, const Variables& variables) {
        return storage.evaluate(bindings.programs + program.code_at, words_of(block) + program.uniforms_at, variables);
    }

// clang-format off
#include "physics/particle.glsl"
#include "physics/look.glsl"
#include "physics/shapes.glsl"
#include "physics/fluid.glsl"
#include "physics/attributes.glsl"
#include "physics/births.glsl"
#include "physics/forces.glsl"
#include "physics/sweeps.glsl"
#include "physics/contacts.glsl"
#include "physics/colliders.glsl"
#include "physics/step.glsl"
#include "physics/draw.glsl"
#include "physics/geometry.glsl"
    // clang-format on
};
