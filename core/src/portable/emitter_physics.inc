// The physics of one emitter, for whichever prelude is in scope. `Storage` supplies the particle's streams and
// runs its expressions; features outside `Allowed` are compiled out, and those in `Certain` are never tested for.
// Where colliders are certain, there is exactly one.
template <uint Allowed, class Storage, uint Certain = 0>
struct Physics {
    Storage storage;
    const Bindings bindings;
    const EmitterRecord& emitter;
    const SceneRecord& scene;
    const uint features;

    FN Physics(const Bindings& where, const Storage& streams)
        : storage(streams),
          bindings(where),
          emitter(*reinterpret_cast<const EmitterRecord*>(where.emitter_block)),
          scene(*reinterpret_cast<const SceneRecord*>(where.scene_block)),
          features(emitter.features) {}

    FN Quad read_stream(int stream) const { return storage.read(stream); }
    FN Quad read_parent(int stream, const Uint& slot) const { return storage.read_parent(stream, slot); }
    FN void write_stream(int stream, const Mask& where, const Quad& quad) { storage.write(stream, where, quad); }

    FN bool has(uint any) const { return (any & Certain) != 0 || (features & any & Allowed) != 0; }
    FN const uint* words_of(int block) const {
        return block == EMITTER_BLOCK ? bindings.emitter_block : bindings.scene_block;
    }
    FN Uint gather(int space, const Uint& at) const {
        return gather_words(space == ASSET_SPACE ? bindings.assets : bindings.table, at);
    }
    FN Run asset_run(const Uint& at) const { return gather_run(bindings.assets, at); }
    FN Run fluid_node(const Uint& at, uint shift) const {
        return gather_quad(bindings.fluid.nodes + 4 * std::size_t{shift}, at);
    }
    FN Run fluid_looks(const Uint& at, uint shift) const { return gather_run(bindings.fluid.looks + shift, at); }

    FN int shape_type() const { return emitter.shape.type; }
    FN int well_count() const { return scene.well_count; }
    FN int force_count() const { return scene.force_count; }
    FN int force_type(int i) const { return static_cast<int>(bindings.scene_block[FORCES_AT + i * FORCE_WORDS]); }
    FN int collider_count() const { return (Certain & HAS_COLLIDERS) != 0 ? 1 : scene.collider_count; }
    FN int collider_type(int i) const {
        return static_cast<int>(bindings.scene_block[scene.colliders_at + i * COLLIDER_WORDS]);
    }
    FN Real3 evaluate(int block, const ProgramRecord& program, const Variables& variables) {
        return storage.evaluate(bindings.programs + program.code_at, words_of(block) + program.uniforms_at, variables);
    }

// clang-format off
#include "physics/particle.glsl"
#include "physics/look.glsl"
#include "physics/shapes.glsl"
#include "physics/births.glsl"
#include "physics/fluid.glsl"
#include "physics/forces.glsl"
#include "physics/colliders.glsl"
#include "physics/step.glsl"
#include "physics/draw.glsl"
    // clang-format on
};
