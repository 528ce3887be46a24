// What every drawing program starts with.
uniform int first_slot;
LensRecord lens;

const vec4 NOWHERE = vec4(0.0, 0.0, 2.0, 1.0);

Particle begin_particle(int index) {
    load_records();
    load_state();
    lens = load_LensRecord(CALL_BLOCK, 0);
    return load_particle(uint(first_slot + index));
}

// Premultiplied. Light that is added covers nothing.
vec4 paint_of(Sight sight) {
    return vec4(encoded(lens, sight.color), emitter.sprite.covers != 0u ? 1.0 : 0.0) * sight.alpha;
}

vec3 towards_eye(vec3 point) { return eye_direction(lens, point); }

float widen(inout float size, float w) {
    float widened = max(size, THINNEST * abs(w) / lens.pixels_per_unit);
    float share = size / max(widened, TINY);
    size = widened;
    return share;
}
