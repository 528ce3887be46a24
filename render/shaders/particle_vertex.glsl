// What every drawing program starts with.
uniform int first_slot;
ViewUniforms view;

const vec4 CULLED_POSITION = vec4(0.0, 0.0, 2.0, 1.0);

Particle begin_particle(int index) {
    load_records();
    load_state();
    view = load_ViewUniforms(DRAW_BLOCK, 0);
    return load_particle(uint(first_slot + index));
}

// The particle's premultiplied colour.
vec4 premultiplied_color(ShadedParticle shaded) {
    return vec4(encode_for_target(view, shaded.color) * shaded.alpha, coverage_of(shaded.alpha));
}
