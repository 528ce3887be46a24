// The code that precedes every layer's vertex shader.
uniform int first_slot;  // The slot at which the vertex attributes start.
ViewUniforms view;

// This position is outside the clip volume, so a primitive whose vertices are all there is not drawn.
const vec4 CULLED_POSITION = vec4(0.0, 0.0, 2.0, 1.0);

// Points that are too many to sort are drawn a slice of depth at a time, between the sorted quads. x and y are 1 more
// than the places in `depth_order` of the quads that bound the slice, far and near, or 0 where it has no bound. z is
// the index that the points would have had among the quads, which settles equal depths.
uniform ivec3 depth_slice;
uniform usamplerBuffer depth_order;  // Each entry has an index (x) and a key (y).

bool is_behind_quad(uint key, int place) {
    uvec2 entry = texelFetch(depth_order, place).xy;
    return key < entry.y || (key == entry.y && uint(depth_slice.z) <= entry.x);
}

bool is_in_slice(uint key) {
    return (depth_slice.x == 0 || !is_behind_quad(key, depth_slice.x - 1)) &&
           (depth_slice.y == 0 || is_behind_quad(key, depth_slice.y - 1));
}

// Loads the records, the view and the particle, which seems dead if it is outside the slice. `index` counts from
// `first_slot`.
Particle begin_particle(int index) {
    load_records();
    load_state();
    view = load_ViewUniforms(DRAW_BLOCK, 0);
    Particle p = load_particle(uint(first_slot + index));
    if (depth_slice.xy != ivec2(0) && !is_in_slice(depth_key(view, p))) {
        p.tag &= ~1u;
    }
    return p;
}

// Returns the particle's premultiplied colour, encoded for the framebuffer. Its alpha is 0 if the particle is additive.
vec4 premultiplied_color(ShadedParticle shaded) {
    return vec4(encode_for_target(view, shaded.color) * shaded.alpha, coverage_of(shaded.alpha));
}
