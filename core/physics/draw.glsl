// A particle as it is seen: where, how large and how bright.

struct Sight {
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

FN Real3 clip_of(LensRecord lens, Real3 point, INOUT(Real) w) {
    w = dot(point, Real3(lens.row_w)) + lens.shift_w;
    return Real3(dot(point, Real3(lens.row_x)) + lens.shift_x, dot(point, Real3(lens.row_y)) + lens.shift_y,
                 dot(point, Real3(lens.row_z)) + lens.shift_z);
}

// Carried on in a straight line from the last step to the moment drawn.
FN Real3 position_now(LensRecord lens, Particle p) {
    Real3 position = p.position + p.velocity * lens.lead;
    if (has(IS_LOCAL)) {
        position = rotate(quaternion_of(emitter.local_rotation), position) + Real3(emitter.local_translation);
    }
    return position;
}

FN Real depth_of(LensRecord lens, Real3 point) { return dot(point - Real3(lens.eye), Real3(lens.forward)); }

// Across and up the picture, which is 2 from side to side.
FN Real3 clip_velocity(LensRecord lens, Sight sight, Real3 velocity) {
    Real inverse = 1.0f / max(sight.w, TINY);
    Real receding = dot(velocity, Real3(lens.row_w)) * inverse;
    return Real3(dot(velocity, Real3(lens.row_x)) - sight.clip.x * receding,
                 dot(velocity, Real3(lens.row_y)) - sight.clip.y * receding, 0.0f) *
           inverse;
}

// A particle counts for as much as it shows.
FN Real3 painted_data(LensRecord lens, Sight sight, Real3 velocity) {
    Real3 data = Real3(lens.paint_depth - depth_of(lens, sight.position), 0.0f, 0.0f);
    if (lens.paints == PAINTS_MOTION) {
        data = clip_velocity(lens, sight, velocity);
    }
    Real weight = emitter.sprite.covers != 0u ? Real(1.0f) : max(max(sight.color.x, sight.color.y), sight.color.z);
    return Real3(saturate(data.x * lens.paint_scale + 0.5f), saturate(data.y * lens.paint_scale + 0.5f), 1.0f) * weight;
}

// A sprite that is thinner than this many pixels would flicker, so it is drawn wider and fainter.
CONSTANT float THINNEST = 2.5f;

FN Sight sight_of(LensRecord lens, Particle p) {
    Sight sight;
    sight.age = age_at(p, end_tick()) + lens.lead;
    sight.life = life_of(p, sight.age);
    sight.visible = is_alive(p) && sight.life < 1.0f;
    sight.position = position_now(lens, p);
    sight.w = Real(1.0f);
    sight.clip = clip_of(lens, sight.position, sight.w);
    sight.color = color_of(p, sight.life) * (intensity_of(p, sight.life) * lens.exposure);
    if (lens.paints != PAINTS_LIGHT) {
        sight.color = painted_data(lens, sight, p.velocity);
    }
    sight.alpha = alpha_of(p, sight.life);
    sight.size = size_of(p, sight.life);
    return sight;
}

// A sprite's place in its flipbook. The fraction is how much of the next frame shows.
FN Real frame_of(Particle p, Sight sight) {
    float frames = emitter.sprite.frames;
    if (emitter.sprite.fps == 0.0f && emitter.sprite.random_frame == 0u) {
        return sight.life * (frames - 1.0f);
    }
    Real turns = emitter.sprite.fps == 0.0f ? sight.life : sight.age * emitter.sprite.fps / frames;
    if (emitter.sprite.random_frame != 0u) {
        turns = turns + random_unit(p.key, CHANNEL_FRAME);
    }
    return (turns - floor(turns)) * frames;
}

// A snapshot of its slot from before its birth is of some other particle.
FN Mask was_born(Sight sight, float ago) { return sight.age - 0.5f * force_set.tick_seconds > ago; }

// How much of a ribbon is left this many seconds behind its head: 1 there, and 0 at its tail.
FN Real ribbon_left(Sight sight, float ago, float duration) {
    return saturate(1.0f - ago / clamp(sight.age, TINY, duration));
}

FN Real ribbon_width(Sight sight, Real left) { return sight.size * emitter.sprite.ribbon_width * sqrt(left); }

struct Splat {
    Mask visible;
    Real x;  // in pixels from the top left corner
    Real y;
    Real diameter;
    Real area;  // the pixels that a dot of its size covers
};

// A dot gives the same light however few pixels take it, so brightness does not depend on resolution.
FN Splat splat_of(LensRecord lens, Sight sight) {
    Real inverse = 1.0f / sight.w;
    Real pixels = sight.size * inverse * lens.pixels_per_unit;
    Splat splat;
    splat.x = (sight.clip.x * inverse + 1.0f) * (0.5f * float(lens.width));
    splat.y = (1.0f - sight.clip.y * inverse) * (0.5f * float(lens.height));
    splat.diameter = pixels;
    splat.area = pixels * pixels * DOT_COVERAGE;
    splat.visible = sight.visible && abs(sight.clip.z) < sight.w;
    return splat;
}

struct Deposit {  // what one particle adds to a splat image, whose pixels have a border one wide
    Mask visible;
    Mask round;  // instead: it is large enough to be drawn as a dot, at `splat`
    Splat splat;
    Uint pixel;  // when filtered, the top left of four
    Real right;  // the filter's weights for the other column and row
    Real down;
    Real3 light;  // in the image's units
    Real dither;  // rounds it up or down without bias, however dim it is
};

FN Deposit deposit_of(LensRecord lens, Particle p) {
    Sight sight = sight_of(lens, p);
    Splat splat = splat_of(lens, sight);
    float shift = lens.filtered != 0u ? 0.5f : 1.0f;
    Real column = floor(splat.x + shift);
    Real row = floor(splat.y + shift);
    Deposit deposit;
    deposit.splat = splat;
    deposit.round = splat.visible && splat.diameter > lens.round_from;
    deposit.visible = splat.visible && !deposit.round && min(column, row) >= 0.0f && column <= float(lens.width) &&
                      row <= float(lens.height);
    deposit.pixel = to_uint(row) * splat_stride(lens.width) + to_uint(column);
    deposit.right = splat.x + shift - column;
    deposit.down = splat.y + shift - row;
    deposit.light = sight.color * (sight.alpha * splat.area * SPLAT_WHITE);
    deposit.dither = to_real(p.key & 0xffffu) * (1.0f / 65536.0f) - 0.5f;
    return deposit;
}

// `tap` counts the filter's four pixels in reading order.
FN Real tap_weight(Deposit deposit, int tap) {
    return (tap % 2 == 0 ? 1.0f - deposit.right : deposit.right) * (tap < 2 ? 1.0f - deposit.down : deposit.down);
}

// Ascending keys run from far to near.
FN Uint key_of_depth(Real depth) {
    Uint bits = bits_of(depth);
    return select(is_negative(bits), bits, bits ^ 0x7fffffffu);
}

FN Uint depth_key(LensRecord lens, Particle p) { return key_of_depth(depth_of(lens, position_now(lens, p))); }
