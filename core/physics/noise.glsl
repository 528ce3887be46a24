// Noise on a simplex lattice. Each of a simplex's four corners has one hash, which yields a gradient g and an axis a.
// With d the offset from the corner and k = max(1/2 - |d|^2, 0)^4, scalar noise is the sum of k (g.d). Curl noise is
// the exact curl of the sum of k (g.d) a, so it has no divergence.

// A corner's index is the dot product of its lattice coordinates with these constants.
CONSTANT uint LATTICE_X = 0x8da6b343u;
CONSTANT uint LATTICE_Y = 0xd8163841u;
CONSTANT uint LATTICE_Z = 0xcb1ab31fu;

// The components of g and a are signed words. This factor brings them into [-1, 1).
CONSTANT float WORD_SCALE = 1.0f / 2147483648.0f;
// These factors give curl noise an RMS of 1. The number comes from the integral of the kernel.
CONSTANT float CURL_SCALE = 43.8044f * WORD_SCALE * WORD_SCALE;
CONSTANT float PLANAR_CURL_SCALE = 43.8044f * WORD_SCALE;
// This factor makes scalar noise fill [-1, 1].
CONSTANT float NOISE_SCALE = 70.0f * WORD_SCALE;

struct Corner {
    Real3 offset;  // The vector from the corner to the sampled point.
    Uint index;    // The input of the corner's hash.
};

struct Simplex {
    Corner first;
    Corner second;
    Corner third;
    Corner fourth;
};

// Returns the corner that is one lattice step from `base` along each of the axes whose mask is set.
FN Corner corner_beside(Corner base, Mask x, Mask y, Mask z, float unskew) {
    Real moved = Real(unskew - 1.0f);
    Real kept = Real(unskew);
    Corner corner;
    corner.offset = base.offset + Real3(select(x, moved, kept), select(y, moved, kept), select(z, moved, kept));
    corner.index = select(x, base.index + LATTICE_X, base.index);
    corner.index = select(y, corner.index + LATTICE_Y, corner.index);
    corner.index = select(z, corner.index + LATTICE_Z, corner.index);
    return corner;
}

// Returns the simplex that contains a point. `shift` moves the lattice by a fraction of a cell, and `cell` moves it by
// whole cells.
FN Simplex simplex_around(Real3 point, Real3 shift, uint cell) {
    Real skew = (point.x + point.y + point.z) * (1.0f / 3.0f);
    Real3 skewed = point + shift + Real3(skew, skew, skew);
    Real3 whole = Real3(floor(skewed.x), floor(skewed.y), floor(skewed.z));
    Real3 f = skewed - whole;
    Real unskew = (f.x + f.y + f.z) * (1.0f / 6.0f);
    Mask xy = f.x >= f.y;
    Mask yz = f.y >= f.z;
    Mask xz = f.x >= f.z;
    Simplex simplex;
    simplex.first.offset = f - Real3(unskew, unskew, unskew);
    simplex.first.index =
        to_uint(whole.x) * LATTICE_X + to_uint(whole.y) * LATTICE_Y + to_uint(whole.z) * LATTICE_Z + cell;
    simplex.second = corner_beside(simplex.first, xy && xz, !xy && yz, !(xz || yz), 1.0f / 6.0f);
    simplex.third = corner_beside(simplex.first, xy || xz, !xy || yz, !(xz && yz), 1.0f / 3.0f);
    simplex.fourth.offset = simplex.first.offset - Real3(0.5f, 0.5f, 0.5f);
    simplex.fourth.index = simplex.first.index + (LATTICE_X + LATTICE_Y + LATTICE_Z);
    return simplex;
}

FN Real3 corner_gradient(Uint hash) { return Real3(to_real(hash), to_real(hash << 5u), to_real(hash << 10u)); }
FN Real corner_falloff(Corner corner) { return max(0.5f - dot(corner.offset, corner.offset), 0.0f); }

FN Real corner_noise(Corner corner) {
    Real t = corner_falloff(corner);
    return (t * t) * (t * t) * dot(corner_gradient(mix_bits(corner.index)), corner.offset);
}

// Returns one corner's term of curl noise. In a planar effect every corner's axis is z, so that the flow has no
// divergence within the plane either.
FN Real3 corner_curl(Corner corner, bool planar) {
    Uint hash = mix_bits(corner.index);
    Real3 g = corner_gradient(hash);
    Real t = corner_falloff(corner);
    Real cube = t * t * t;
    Real3 slope = g * (cube * t) - corner.offset * (dot(g, corner.offset) * (cube * 8.0f));
    if (planar) {
        return Real3(slope.y, -slope.x, 0.0f);
    }
    return cross(slope, Real3(to_real(hash << 15u), to_real(hash << 20u), to_real(hash << 25u)));
}

// Returns smooth noise within [-1, 1].
FN Real scalar_noise(Real3 point) {
    Simplex s = simplex_around(point, zero3(), 1u);
    Real sum = corner_noise(s.first) + corner_noise(s.second) + corner_noise(s.third) + corner_noise(s.fourth);
    return clamp(sum * NOISE_SCALE, -1.0f, 1.0f);
}

// Returns a divergence-free flow whose RMS magnitude is `strength`.
FN Real3 curl_noise(Real3 point, Real3 shift, uint cell, float strength, bool planar) {
    Simplex s = simplex_around(point, shift, cell);
    Real3 sum = corner_curl(s.first, planar) + corner_curl(s.second, planar) + corner_curl(s.third, planar) +
                corner_curl(s.fourth, planar);
    return sum * (strength * (planar ? PLANAR_CURL_SCALE : CURL_SCALE));
}
