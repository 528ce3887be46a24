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
    ViewUniforms view = load_ViewUniforms(EMITTER_BLOCK, 0);  // of which only the next three matter
    view.since_step = emitter.since_step;
    view.exposure = 1.0;
    view.output_kind = OUTPUT_LIGHT;
    ShadedParticle shaded = shade_particle(view, p);
    return Vertex(shaded.visible, shaded.position, p.velocity, vec4(shaded.color, shaded.alpha), shaded.size,
                  angle_of(p, shaded.life, shaded.age), shaded.age, shaded.life);
}
