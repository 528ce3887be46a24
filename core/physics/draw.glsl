// Computes where a particle appears in a view, and how large and bright it is there.

// A particle at the moment that is drawn.
struct ShadedParticle {
    Mask visible;    // The particle is alive at that moment. It may still be outside the view.
    Real3 position;  // From the view's origin.
    Real3 color;     // Linear. It includes intensity and exposure, but not alpha.
    Real alpha;
    Real size;   // The diameter in the world.
    Real age;    // In seconds.
    Real life;   // The age as a fraction of the lifetime.
    Real3 clip;  // With `w`, the position in clip space.
    Real w;
};

// Converts a position from an emitter's origin to the view's. Both are whole numbers, so their difference is exact.
FN Real3 in_view_frame(ViewUniforms view, vec3 origin, Real3 stored) {
    return stored + Real3(origin.x - view.origin.x, origin.y - view.origin.y, origin.z - view.origin.z);
}

// Extrapolates p in a straight line from the last step to the moment that is drawn.
FN Real3 position_now(ViewUniforms view, Particle p) {
    Real3 position = p.position + p.velocity * view.since_step;
    if (has(IS_LOCAL)) {
        position = rotate(quaternion_of(emitter.local_rotation), position) + Real3(emitter.local_translation);
    }
    return in_view_frame(view, emitter.origin, position);
}

// Returns the velocity across and up the picture, in normalized device coordinates per second.
FN Real3 clip_velocity(ViewUniforms view, ShadedParticle shaded, Real3 velocity) {
    Real inverse = 1.0f / max(shaded.w, TINY);
    Real receding = dot(velocity, Real3(view.row_w)) * inverse;
    return Real3(dot(velocity, Real3(view.row_x)) - shaded.clip.x * receding,
                 dot(velocity, Real3(view.row_y)) - shaded.clip.y * receding, 0.0f) *
           inverse;
}

// Returns the colour that encodes a particle's height. It is weighted by how strongly the particle shows, and blue
// holds the weight.
FN Real3 height_output(ViewUniforms view, ShadedParticle shaded) {
    Real height = view.output_depth - depth_of(view, shaded.position);
    Real weight =
        emitter.sprite.alpha_blended != 0u ? Real(1.0f) : max(max(shaded.color.x, shaded.color.y), shaded.color.z);
    return Real3(saturate(height * view.output_scale + 0.5f), 0.0f, 1.0f) * weight;
}

FN ShadedParticle shade_particle(ViewUniforms view, Particle p) {
    ShadedParticle shaded;
    shaded.age = age_at(p, end_tick()) + view.since_step;
    shaded.life = life_of(p, shaded.age);
    shaded.visible = is_alive(p) && shaded.life < 1.0f;
    shaded.position = position_now(view, p);
    shaded.w = Real(1.0f);
    shaded.clip = clip_of(view, shaded.position, shaded.w);
    shaded.color = color_of(p, shaded.life) * (intensity_of(p, shaded.life) * view.exposure);
    if (view.output_kind != OUTPUT_LIGHT) {
        shaded.color = height_output(view, shaded);
    }
    shaded.alpha = alpha_of(p, shaded.life);
    shaded.size = size_of(p, shaded.life);
    return shaded;
}

// Returns the fraction of the background that a particle with this alpha hides. An additive particle hides nothing.
FN Real coverage_of(Real alpha) { return emitter.sprite.alpha_blended != 0u ? alpha : Real(0.0f); }

// A particle's position and size in the picture.
struct Splat {
    Mask visible;  // The particle is alive, and between the near and far planes.
    Real x;        // In pixels from the top left corner.
    Real y;
    Real diameter;  // In pixels.
    Real area;      // The integral of the dot's profile, in pixels.
};

// Projects a particle into the picture. Its light is scaled by `area` however few pixels receive it, so brightness does
// not depend on resolution.
FN Splat splat_of(ViewUniforms view, ShadedParticle shaded) {
    Real inverse = 1.0f / shaded.w;
    Real pixels = shaded.size * inverse * view.pixels_per_unit;
    Splat splat;
    splat.x = (shaded.clip.x * inverse + 1.0f) * (0.5f * float(view.width));
    splat.y = (1.0f - shaded.clip.y * inverse) * (0.5f * float(view.height));
    splat.diameter = pixels;
    splat.area = pixels * pixels * DOT_COVERAGE;
    splat.visible = shaded.visible && abs(shaded.clip.z) < shaded.w;
    return splat;
}

// The light that one particle adds to a splat image. The image has a border that is one pixel wide.
struct SplatContribution {
    Mask visible;  // The particle is drawn as a point, at `pixel`.
    Mask round;    // The particle is large enough to be drawn as a round dot instead, at `splat`.
    Splat splat;
    Uint pixel;   // An index into the image. With filtering, it is the top left of four pixels.
    Real right;   // The filter's weight for the right column.
    Real down;    // The filter's weight for the lower row.
    Real3 light;  // In levels, where white is SPLAT_WHITE.
    Uint key;     // The particle's key, which seeds the dither.
};

FN SplatContribution splat_contribution(ViewUniforms view, Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    Splat splat = splat_of(view, shaded);
    float shift = view.filtered != 0u ? 0.5f : 1.0f;
    Real column = floor(splat.x + shift);
    Real row = floor(splat.y + shift);
    SplatContribution contribution;
    contribution.splat = splat;
    contribution.round = splat.visible && splat.diameter > view.min_round_diameter;
    contribution.visible = splat.visible && !contribution.round && min(column, row) >= 0.0f &&
                           column <= float(view.width) && row <= float(view.height);
    contribution.pixel = to_uint(row) * splat_stride(view.width) + to_uint(column);
    contribution.right = splat.x + shift - column;
    contribution.down = splat.y + shift - row;
    contribution.light = shaded.color * (shaded.alpha * splat.area * SPLAT_WHITE);
    contribution.key = p.key;
    return contribution;
}

// Returns the bilinear weight of one of the filter's four pixels. `tap` counts them in reading order.
FN Real tap_weight(SplatContribution contribution, int tap) {
    return (tap % 2 == 0 ? 1.0f - contribution.right : contribution.right) *
           (tap < 2 ? 1.0f - contribution.down : contribution.down);
}

// Returns a sort key. Ascending keys run from far to near.
FN Uint key_of_depth(Real depth) {
    Uint bits = bits_of(depth);
    return select(is_negative(bits), bits, bits ^ 0x7fffffffu);
}

FN Uint depth_key(ViewUniforms view, Particle p) { return key_of_depth(depth_of(view, position_now(view, p))); }
