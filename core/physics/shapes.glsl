// Samples the emitter's shape uniformly, in the emitter's own axes. A parameter `u` or `v` is uniform in [0, 1).

struct ShapeSample {
    Real3 position;
    Real3 outward;  // The direction of a radial launch. It need not be a unit vector.
    Real3 color;    // The colour of an image's pixel, or white for other shapes.
};

// Returns a point on a circle about the y axis.
FN Real3 on_circle(Real turns, Real radius, Real height) {
    return Real3(cos_turns(turns) * radius, height, sin_turns(turns) * radius);
}

// Returns a uniform point on the unit sphere's cap about +y, by Archimedes' theorem. `cap` is the cap's height, so 2
// gives the whole sphere.
FN Real3 on_cap(Real cap, Real u, Real v) {
    Real drop = cap * u;
    return on_circle(v, sqrt(max(drop * (2.0f - drop), 0.0f)), 1.0f - drop);
}

FN Real cube_root(Real x) { return power_of_two(log_two(x) * (1.0f / 3.0f)); }

// Returns a point in the box, or on a face that is picked in proportion to its area.
FN Real3 in_box(Real3 u, Uint key) {
    Real3 point = u - Real3(0.5f, 0.5f, 0.5f);
    if (emitter.shape.surface != 0u) {
        Real face = random_unit(key, CHANNEL_SHAPE + 3u);
        Mask x = face < emitter.shape.base.x;
        Mask z = face >= emitter.shape.base.y;
        point = Real3(select(x, sign_of(point.x) * 0.5f, point.x), select(x || z, point.y, sign_of(point.y) * 0.5f),
                      select(z, sign_of(point.z) * 0.5f, point.z));
    }
    return point * Real3(emitter.shape.size);
}

// Returns a point in the cone or on its side. The apex is at the origin, and the cone opens along +y.
FN Real3 in_cone(Real3 u) {
    bool surface = emitter.shape.surface != 0u;
    Real depth = surface ? sqrt(u.x) : cube_root(u.x);
    Real radius = surface ? depth : depth * sqrt(u.z);
    return on_circle(u.y, radius * emitter.shape.size.x, depth * emitter.shape.size.y);
}

// Picks a triangle in proportion to its area, or a pixel in proportion to its alpha, and returns its offset in the
// asset space. `words` is the size of one element.
FN Uint pick_element(Uint key, uint words) {
    Uint word = random_word(key, CHANNEL_SHAPE + 3u);
    return find_interval(ASSET_SPACE, emitter.shape.thresholds_at, emitter.shape.element_count, word) * words +
           emitter.shape.elements_at;
}

FN ShapeSample sample_shape(Uint key) {
    ShapeSample sampled;
    sampled.position = zero3();
    sampled.outward = zero3();
    sampled.color = one3();
    int type = shape_type();
    if (type == SHAPE_POINT) {
        return sampled;
    }
    Real3 size = Real3(emitter.shape.size);
    Real3 u = Real3(random_unit(key, CHANNEL_SHAPE), random_unit(key, CHANNEL_SHAPE + 1u),
                    random_unit(key, CHANNEL_SHAPE + 2u));
    if (type == SHAPE_BOX) {
        sampled.position = in_box(u, key);
    } else if (type == SHAPE_SPHERE) {
        sampled.position =
            on_cap(2.0f, u.x, u.y) * (size.x * cube_root(lerp(Real(emitter.shape.base.x), Real(1.0f), u.z)));
    } else if (type == SHAPE_DISC) {
        sampled.position = on_circle(u.x, size.x * sqrt(lerp(Real(emitter.shape.base.x), Real(1.0f), u.y)), 0.0f);
    } else if (type == SHAPE_LINE) {
        sampled.position = Real3(emitter.shape.base) + size * u.x;
    } else if (type == SHAPE_CONE) {
        sampled.position = in_cone(u);
    }
    sampled.outward = sampled.position;
    if (has(HAS_SAMPLED_SHAPE) && type == SHAPE_MESH) {
        Uint at = pick_element(key, TRIANGLE_WORDS);
        Real3 first = gather_vector(ASSET_SPACE, at + 3u) * size;
        Real3 second = gather_vector(ASSET_SPACE, at + 6u) * size;
        sampled.position = gather_vector(ASSET_SPACE, at) * size + lerp(first, second, u.y) * sqrt(u.x);
        sampled.outward = cross(unit_or(first, zero3()), unit_or(second, zero3()));
    } else if (has(HAS_SAMPLED_SHAPE) && type == SHAPE_IMAGE) {
        Uint at = pick_element(key, PIXEL_WORDS);
        Real3 corner = Real3(gather_real(ASSET_SPACE, at), gather_real(ASSET_SPACE, at + 1u), 0.0f);
        sampled.position = (corner + u) * size + Real3(emitter.shape.base);
        sampled.outward = sampled.position;
        sampled.color = gather_vector(ASSET_SPACE, at + 2u);
    }
    if (emitter.shape.rotated != 0u) {
        sampled.position = rotate(quaternion_of(emitter.shape.rotation), sampled.position);
        sampled.outward = rotate(quaternion_of(emitter.shape.rotation), sampled.outward);
    }
    return sampled;
}
