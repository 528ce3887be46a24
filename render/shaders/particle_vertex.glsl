// What every drawing program starts with.
uniform int first_slot;
ViewUniforms view;

const vec4 NOWHERE = vec4(0.0, 0.0, 2.0, 1.0);

Particle begin_particle(int index) {
    load_records();
    load_state();
    view = load_ViewUniforms(CALL_BLOCK, 0);
    return load_particle(uint(first_slot + index));
}

// Premultiplied. Light that is added covers nothing.
vec4 paint_of(ShadedParticle shaded) {
    return vec4(encoded(view, shaded.color), emitter.sprite.alpha_blended != 0u ? 1.0 : 0.0) * shaded.alpha;
}

vec3 towards_eye(vec3 point) { return eye_direction(view, point); }

float widen(inout float size, float w) {
    float widened = max(size, MIN_SPRITE_PIXELS * abs(w) / view.pixels_per_unit);
    float share = size / max(widened, TINY);
    size = widened;
    return share;
}
