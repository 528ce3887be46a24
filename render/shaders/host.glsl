// What a host's own vertex shader calls. Like every name here, these get the prefix `mote_`.
struct Vertex {
    bool alive;
    vec3 position;
    vec3 velocity;
    vec4 color;
    float size;
    float angle;
    float age;
    float life;
};

Vertex vertex(int slot) {
    emitter = load_EmitterRecord(EMITTER_BLOCK, 0);
    force_set.start = emitter.now;
    force_set.ticks = 0u;
    force_set.tick_seconds = emitter.tick_seconds;
    load_state();
    Particle p = load_particle(uint(slot));
    LensRecord bare = load_LensRecord(EMITTER_BLOCK, 0);  // of which only the next three matter
    bare.lead = emitter.lead;
    bare.exposure = 1.0;
    bare.paints = PAINTS_LIGHT;
    Sight sight = sight_of(bare, p);
    return Vertex(sight.visible, sight.position, p.velocity, vec4(sight.color, sight.alpha), sight.size,
                  angle_of(p, sight.life, sight.age), sight.age, sight.life);
}
