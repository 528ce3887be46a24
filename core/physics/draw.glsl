// A particle as it is seen: where, how large and how bright.

struct ShadedParticle {
    Mask visible;
    Real3 position;
    Real3 color;  // with intensity and exposure, but not alpha
    Real alpha;
    Real size;
    Real age;
    Real life;
    Real3 clip;
    Real w;
};

// Carried on in a straight line from the last step to the moment drawn.
FN Real3 position_now(ViewUniforms view, Particle p) {
    Real3 position = p.position + p.velocity * view.since_step;
    if (has(IS_LOCAL)) {
        position = rotate(quaternion_of(emitter.local_rotation), position) + Real3(emitter.local_translation);
    }
    return position;
}

// Across and up the picture, which is 2 from side to side.
FN Real3 clip_velocity(ViewUniforms view, ShadedParticle shaded, Real3 velocity) {
    Real inverse = 1.0f / max(shaded.w, TINY);
    Real receding = dot(velocity, Real3(view.row_w)) * inverse;
    return Real3(dot(velocity, Real3(view.row_x)) - shaded.clip.x * receding,
                 dot(velocity, Real3(view.row_y)) - shaded.clip.y * receding, 0.0f) *
           inverse;
}

// A particle counts for as much as it shows.
FN Real3 data_output(ViewUniforms view, ShadedParticle shaded, Real3 velocity) {
    Real3 data = Real3(view.output_depth - depth_of(view, shaded.position), 0.0f, 0.0f);
    if (view.output_kind == OUTPUT_MOTION) {
        data = clip_velocity(view, shaded, velocity);
    }
    Real weight =
        emitter.sprite.alpha_blended != 0u ? Real(1.0f) : max(max(shaded.color.x, shaded.color.y), shaded.color.z);
    return Real3(saturate(data.x * view.output_scale + 0.5f), saturate(data.y * view.output_scale + 0.5f), 1.0f) *
           weight;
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
        shaded.color = data_output(view, shaded, p.velocity);
    }
    shaded.alpha = alpha_of(p, shaded.life);
    shaded.size = size_of(p, shaded.life);
    return shaded;
}

// How much of what lies behind it a particle of this alpha hides. Light that is added hides nothing.
FN Real coverage_of(Real alpha) { return emitter.sprite.alpha_blended != 0u ? alpha : Real(0.0f); }

struct Splat {
    Mask visible;
    Real x;  // in pixels from the top left corner
    Real y;
    Real diameter;
    Real area;  // the pixels that a dot of its size covers
};

// A dot gives the same light however few pixels take it, so brightness does not depend on resolution.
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

struct SplatContribution {  // what one particle adds to a splat image, whose pixels have a border one wide
    Mask visible;
    Mask round;  // instead: it is large enough to be drawn as a dot, at `splat`
    Splat splat;
    Uint pixel;  // when filtered, the top left of four
    Real right;  // the filter's weights for the other column and row
    Real down;
    Real3 light;  // in the image's units
    Real dither;  // rounds it up or down without bias, however dim it is
};

FN SplatContribution deposit_of(ViewUniforms view, Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    Splat splat = splat_of(view, shaded);
    float shift = view.filtered != 0u ? 0.5f : 1.0f;
    Real column = floor(splat.x + shift);
    Real row = floor(splat.y + shift);
    SplatContribution contribution;
    contribution.splat = splat;
    contribution.round = splat.visible && splat.diameter > view.round_from;
    contribution.visible = splat.visible && !contribution.round && min(column, row) >= 0.0f &&
                           column <= float(view.width) && row <= float(view.height);
    contribution.pixel = to_uint(row) * splat_stride(view.width) + to_uint(column);
    contribution.right = splat.x + shift - column;
    contribution.down = splat.y + shift - row;
    contribution.light = shaded.color * (shaded.alpha * splat.area * SPLAT_WHITE);
    contribution.dither = to_real(p.key & 0xffffu) * (1.0f / 65536.0f) - 0.5f;
    return contribution;
}

// `tap` counts the filter's four pixels in reading order.
FN Real tap_weight(SplatContribution contribution, int tap) {
    return (tap % 2 == 0 ? 1.0f - contribution.right : contribution.right) *
           (tap < 2 ? 1.0f - contribution.down : contribution.down);
}

// Ascending keys run from far to near.
FN Uint key_of_depth(Real depth) {
    Uint bits = bits_of(depth);
    return select(is_negative(bits), bits, bits ^ 0x7fffffffu);
}

FN Uint depth_key(ViewUniforms view, Particle p) { return key_of_depth(depth_of(view, position_now(view, p))); }
