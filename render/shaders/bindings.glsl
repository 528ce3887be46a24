// What the physics of one emitter expects of its backend.
uniform usamplerBuffer assets;
uniform usamplerBuffer table;
uniform usamplerBuffer parent_place;
uniform usamplerBuffer parent_motion;
uniform usamplerBuffer parent_paint;

EmitterRecord emitter;
SceneRecord scene;

#define gather(space, at) ((space) == ASSET_SPACE ? texelFetch(assets, int(at)).x : texelFetch(table, int(at)).x)
#define shape_type() SHAPE_TYPE
#define well_count() WELL_COUNT
#define force_count() FORCE_COUNT
#define force_type(i) FORCE_TYPES[i]
#define collider_count() COLLIDER_COUNT
#define collider_type(i) COLLIDER_TYPES[i]

Quad quad_of(uvec4 words) { return make_quad(from_bits(words.xyz), words.w); }

uvec4 state[STREAM_COUNT];

#define read_stream(stream) quad_of(state[stream])

void write_stream(int stream, bool where, Quad quad) {
    if (where) {
        state[stream] = uvec4(bits_of(quad.xyz), quad.w);
    }
}

Quad read_parent(int stream, uint slot) {
    int part = stream - emitter.link.stream;
    return quad_of(part == 0   ? texelFetch(parent_place, int(slot))
                   : part == 1 ? texelFetch(parent_motion, int(slot))
                               : texelFetch(parent_paint, int(slot)));
}

uniform usamplerBuffer nodes;
uniform usamplerBuffer looks;

struct Run {
    uint first;
    uint second;
    uint third;
    uint fourth;
};

Run asset_run(uint at) {
    return Run(gather(ASSET_SPACE, at), gather(ASSET_SPACE, at + 1u), gather(ASSET_SPACE, at + 2u), 0u);
}

Run fluid_node(uint at, uint shift) {
    uvec4 words = texelFetch(nodes, int(at + shift));
    return Run(words.x, words.y, words.z, words.w);
}

Run fluid_looks(uint at, uint shift) {
    return Run(texelFetch(looks, int(at + shift)).x, texelFetch(looks, int(at + shift) + 1).x, 0u, 0u);
}

void load_records() {
    emitter = load_EmitterRecord(EMITTER_BLOCK, 0);
    scene = load_SceneRecord(SCENE_BLOCK, 0);
}
