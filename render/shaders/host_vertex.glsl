// The interface that vertex_glsl() gives to a host's vertex shader. Like all global names, these get the prefix
// `mote_`.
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

Vertex vertex(int slot, vec3 origin) {
    // The host binds only the emitter's block, so the clock is taken from there instead of from a force set.
    emitter = load_EmitterRecord(EMITTER_BLOCK, 0);
    force_set.start = emitter.now;
    force_set.ticks = 0u;
    force_set.tick_seconds = emitter.tick_seconds;
    load_state();
    Particle p = load_particle(uint(slot));
    // There is no camera. The load only initialises the struct, and the results depend on just the four fields below.
    ViewUniforms view = load_ViewUniforms(EMITTER_BLOCK, 0);
    view.since_step = emitter.since_step;
    view.origin = origin;
    view.exposure = 1.0;
    view.output_kind = OUTPUT_LIGHT;
    ShadedParticle shaded = shade_particle(view, p);
    return Vertex(shaded.visible, shaded.position, p.velocity, vec4(shaded.color, shaded.alpha), shaded.size,
                  angle_of(p, shaded.life, shaded.age), shaded.age, shaded.life);
}

Vertex vertex(int slot) { return vertex(slot, vec3(0.0)); }
