// The shapes of sprites and ribbons, for both the CPU's rasteriser and GL's vertex shaders.

// A shape that is thinner than this many pixels would flicker, so it is drawn wider and fainter.
CONSTANT float MIN_SPRITE_PIXELS = 2.5f;

// Returns MIN_SPRITE_PIXELS as a length in the world, at a point with this clip-space w.
FN Real min_world_size(ViewUniforms view, Real w) { return abs(w) * (MIN_SPRITE_PIXELS / view.pixels_per_unit); }

// Raises `size` to at least `min_size`, and returns the factor on alpha that keeps the shape's total light the same.
FN Real widen(INOUT(Real) size, Real min_size) {
    Real widened = max(size, min_size);
    Real fade = size / max(widened, TINY);
    size = widened;
    return fade;
}

// The space in which a sprite is laid out. GL uses the world, and the CPU uses the picture's pixels.
struct SpriteSpace {
    Real3 right;  // The three axes are unit vectors.
    Real3 up;
    Real3 facing;  // It points towards the eye.
    Real size;     // The particle's diameter in this space.
    Real min_size;
};

FN SpriteSpace world_space(ViewUniforms view, ShadedParticle shaded) {
    SpriteSpace space;
    space.right = Real3(view.right);
    space.up = Real3(view.up);
    space.facing = eye_direction(view, shaded.position);
    space.size = shaded.size;
    space.min_size = min_world_size(view, shaded.w);
    return space;
}

// Returns the space of the picture's pixels, in which y runs down.
FN SpriteSpace pixel_space(Splat splat) {
    SpriteSpace space;
    space.right = Real3(1.0f, 0.0f, 0.0f);
    space.up = Real3(0.0f, -1.0f, 0.0f);
    space.facing = Real3(0.0f, 0.0f, -1.0f);
    space.size = splat.diameter;
    space.min_size = Real(MIN_SPRITE_PIXELS);
    return space;
}

// A rectangle centred on a particle.
struct SpriteQuad {
    Real3 across;  // The unit vector along its width.
    Real3 along;   // The unit vector along its height.
    Real width;
    Real height;
    Real fade;  // It multiplies the particle's alpha.
};

// Returns a square that is aligned with the space's axes.
FN SpriteQuad upright_quad(SpriteSpace space) {
    SpriteQuad quad;
    quad.across = space.right;
    quad.along = space.up;
    quad.width = space.size;
    Real fade = widen(quad.width, space.min_size);
    quad.height = quad.width;
    quad.fade = fade * fade;
    return quad;
}

// Returns a square that is rotated anticlockwise by the particle's angle.
FN SpriteQuad rotated_quad(SpriteSpace space, Particle p, ShadedParticle shaded) {
    Real turns = angle_of(p, shaded.life, shaded.age) * (1.0f / 360.0f);
    Real cosine = cos_turns(turns);
    Real sine = sin_turns(turns);
    SpriteQuad quad = upright_quad(space);
    quad.across = space.right * cosine + space.up * sine;
    quad.along = space.up * cosine - space.right * sine;
    return quad;
}

// Returns a rectangle that is lengthened along the velocity, as projected on to the picture. It stands upright if the
// particle is at rest or heads straight for the eye.
FN SpriteQuad stretched_quad(SpriteSpace space, Real3 velocity) {
    Real3 projected = velocity - space.facing * dot(velocity, space.facing);
    SpriteQuad quad;
    quad.along = unit_or(projected, space.up);
    quad.across = cross(quad.along, space.facing);
    quad.width = space.size;
    quad.height = space.size + magnitude(projected) * emitter.sprite.stretch;
    quad.fade = widen(quad.width, space.min_size) * widen(quad.height, space.min_size);
    return quad;
}

// Turns a vector as a local emitter has turned since the last step.
FN Real3 turn_since_step(Real3 v) { return has(IS_LOCAL) ? rotate(quaternion_of(emitter.local_rotation), v) : v; }

// Turns a vector from a particle's own axes to the world's. A particle that was loaded, or is older than an edit, has
// no stored orientation, and takes its emitter's.
FN Real3 orient(Real3 v) {
    Quaternion emitter_rotation = quaternion_of(emitter.path.rotation_to);
    Quaternion own = make_quaternion(zero3(), 0.0f);
    if (has(HAS_ORIENTATION)) {
        StreamValue stored = read_stream(STREAM_ORIENTATION);
        own = make_quaternion(stored.xyz, from_bits(stored.w));
    }
    Real3 turned = rotate(own, v);
    if (has(IS_LOCAL)) {
        return turn_since_step(rotate(emitter_rotation, turned));
    }
    return select(dot(own.axis, own.axis) + own.w * own.w > 0.5f, turned, rotate(emitter_rotation, v));
}

// Returns a sprite's rectangle in the world, with its emitter's alignment.
FN SpriteQuad world_quad(ViewUniforms view, Particle p, ShadedParticle shaded) {
    SpriteSpace space = world_space(view, shaded);
    if (emitter.sprite.align == ALIGN_VELOCITY) {
        return stretched_quad(space, turn_since_step(p.velocity));
    }
    if (emitter.sprite.align == ALIGN_FIXED) {
        Real3 normal = Real3(emitter.sprite.normal);
        space.facing = orient(normal);
        space.right = orient(unit_or(cross(up3(), normal), Real3(1.0f, 0.0f, 0.0f)));
        space.up = cross(space.facing, space.right);
    }
    return rotated_quad(space, p, shaded);
}

// Returns a sprite's frame in its flipbook. The fractional part is the weight of the next frame.
FN Real frame_of(Particle p, ShadedParticle shaded) {
    float frames = emitter.sprite.frames;
    if (emitter.sprite.fps == 0.0f && emitter.sprite.random_frame == 0u) {
        return shaded.life * (frames - 1.0f);
    }
    Real turns = emitter.sprite.fps == 0.0f ? shaded.life : shaded.age * emitter.sprite.fps / frames;
    if (emitter.sprite.random_frame != 0u) {
        turns = turns + random_unit(p.key, CHANNEL_FRAME);
    }
    return (turns - floor(turns)) * frames;
}

// Returns whether the particle was already alive `ago` seconds before now. A position that was recorded for its slot
// before then belongs to another particle.
FN Mask was_born(ShadedParticle shaded, float ago) { return shaded.age - 0.5f * force_set.tick_seconds > ago; }

// One of the moments that a ribbon passes through, as RibbonClock::Snapshot describes it.
struct RibbonSnapshot {
    float history_index;
    float age;
    float newer_age;
    vec3 origin;
};

// Returns whether a ribbon has a joint for this snapshot. The first snapshot from before the particle's birth stands
// for its birthplace, and ends the ribbon.
FN Mask has_joint(ShadedParticle head, RibbonSnapshot snapshot) {
    Mask reached = was_born(head, snapshot.newer_age);
    return snapshot.history_index < 0.0f ? reached && !was_born(head, snapshot.age) : reached;
}

// Returns the point that a ribbon passes through for this snapshot, given what the snapshot holds for the
// particle's slot. It is the one place where a ribbon reads stored positions.
FN Real3 ribbon_point(ViewUniforms view, ShadedParticle head, RibbonSnapshot snapshot, Real3 recorded) {
    Real3 point = in_view_frame(view, snapshot.origin, recorded);
    if (!has(HAS_ORIGIN)) {
        return point;
    }
    return select(was_born(head, snapshot.age), point,
                  in_view_frame(view, emitter.origin, read_stream(STREAM_ORIGIN).xyz));
}

// A point on a ribbon's centre line.
struct RibbonJoint {
    Real3 position;
    Real3 clip;
    Real w;
    Real width;  // In the world.
    Real fade;   // It multiplies the particle's alpha.
};

// Returns the joint at a snapshot's `point`, which follows the `newer` point. A ribbon tapers and fades to nothing over
// its `duration`, or over the particle's age if that is less. The segment that passes `duration` is cut short, so that
// the tail slides instead of jumping.
FN RibbonJoint ribbon_joint(ViewUniforms view, ShadedParticle head, RibbonSnapshot snapshot, Real3 newer, Real3 point,
                            float duration) {
    Real ago = min(head.age, snapshot.age);
    Real left = saturate(1.0f - ago / clamp(head.age, TINY, duration));
    RibbonJoint joint;
    joint.position =
        select(ago > duration,
               lerp(newer, point, (duration - snapshot.newer_age) / max(ago - snapshot.newer_age, TINY)), point);
    joint.w = Real(1.0f);
    joint.clip = clip_of(view, joint.position, joint.w);
    joint.width = head.size * emitter.sprite.ribbon_width * sqrt(left);
    joint.fade = left * widen(joint.width, min_world_size(view, joint.w));
    return joint;
}
