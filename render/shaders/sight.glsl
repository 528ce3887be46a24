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

// Premultiplied. Light that is added covers nothing. A framebuffer that blends sRGB values is given such values.
vec4 paint_of(Sight sight) {
    vec3 color = sight.color;
    if (lens.gamma != 0u) {
        float excess = max(max(color.r, color.g), max(color.b, 1.0));
        color =
            vec3(encode_srgb(color.r / excess), encode_srgb(color.g / excess), encode_srgb(color.b / excess)) * excess;
    }
    return vec4(color, emitter.sprite.covers != 0u ? 1.0 : 0.0) * sight.alpha;
}

vec3 towards_eye(vec3 point) {
    return dot(lens.row_w, lens.row_w) == 0.0 ? -lens.forward : unit_or(lens.eye - point, -lens.forward);
}

// Anything thinner than this many pixels would flicker, so it is drawn wider and fainter.
const float THINNEST = 2.5;

float widen(inout float size, float w) {
    float widened = max(size, THINNEST * abs(w) / lens.pixels_per_unit);
    float share = size / max(widened, TINY);
    size = widened;
    return share;
}
