// The macros and functions through which the shared physics reads one emitter's data, implemented for GLSL.
uniform usamplerBuffer assets;
uniform usamplerBuffer table;
// For a sub-emitter, these are the three streams of the parent's event, indexed by the parent's slot.
uniform usamplerBuffer parent_position;
uniform usamplerBuffer parent_velocity;
uniform usamplerBuffer parent_color;

EmitterRecord emitter;
ForceSet force_set;

#define gather(space, at) ((space) == ASSET_SPACE ? texelFetch(assets, int(at)).x : texelFetch(table, int(at)).x)
// source.cpp defines these constants for each program, so that the compiler removes the cases that it does not need.
#define shape_type() SHAPE_TYPE
#define well_count() WELL_COUNT
#define force_count() FORCE_COUNT
#define force_type(i) FORCE_TYPES[i]
#define collider_count() COLLIDER_COUNT
#define collider_type(i) COLLIDER_TYPES[i]

StreamValue to_stream_value(uvec4 words) { return make_stream_value(from_bits(words.xyz), words.w); }

// The current slot's streams. source.cpp generates load_state() and store_state(), which fill and output them.
uvec4 state[STREAM_COUNT];

#define read_stream(stream) to_stream_value(state[stream])

void write_stream(int stream, bool where, StreamValue value) {
    if (where) {
        state[stream] = uvec4(bits_of(value.xyz), value.w);
    }
}

StreamValue read_parent(int stream, uint slot) {
    int part = stream - emitter.link.stream;
    return to_stream_value(part == 0   ? texelFetch(parent_position, int(slot))
                           : part == 1 ? texelFetch(parent_velocity, int(slot))
                                       : texelFetch(parent_color, int(slot)));
}

// The fluid's velocity nodes, and the heat and shade that colour particles.
uniform usamplerBuffer fluid_node_buffer;
uniform usamplerBuffer fluid_look_buffer;

// Up to four consecutive words of a buffer.
struct WordRun {
    uint first;
    uint second;
    uint third;
    uint fourth;
};

WordRun asset_run(uint at) {
    return WordRun(gather(ASSET_SPACE, at), gather(ASSET_SPACE, at + 1u), gather(ASSET_SPACE, at + 2u), 0u);
}

WordRun fluid_node(uint at, uint shift) {
    uvec4 words = texelFetch(fluid_node_buffer, int(at + shift));
    return WordRun(words.x, words.y, words.z, words.w);
}

WordRun fluid_heat_and_light(uint at, uint shift) {
    return WordRun(texelFetch(fluid_look_buffer, int(at + shift)).x,
                   texelFetch(fluid_look_buffer, int(at + shift) + 1).x, 0u, 0u);
}

void load_records() {
    emitter = load_EmitterRecord(EMITTER_BLOCK, 0);
    force_set = load_ForceSet(FORCE_SET_BLOCK, 0);
}
