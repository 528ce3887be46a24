// The code that precedes every layer's vertex shader.
uniform int first_slot;  // The slot at which the vertex attributes start.
ViewUniforms view;

// This position is outside the clip volume, so a primitive whose vertices are all there is not drawn.
const vec4 CULLED_POSITION = vec4(0.0, 0.0, 2.0, 1.0);

// Loads the records, the view and the particle. `index` counts from `first_slot`.
Particle begin_particle(int index) {
    load_records();
    load_state();
    view = load_ViewUniforms(DRAW_BLOCK, 0);
    return load_particle(uint(first_slot + index));
}

// Returns the particle's premultiplied colour, encoded for the framebuffer. Its alpha is 0 if the particle is additive.
vec4 premultiplied_color(ShadedParticle shaded) {
    return vec4(encode_for_target(view, shaded.color) * shaded.alpha, coverage_of(shaded.alpha));
}
