// The prelude that binds the physics to plain floats, for CUDA threads and for single values on the host.
#pragma once

#include <cmath>
#include <cstring>

#include "portable/bytecode.hpp"

#define FN MOTE_PORTABLE MOTE_INLINE

namespace mote::scalar {

using namespace records;  // NOLINT(google-build-using-namespace): the physics names them bare, as GLSL must

using Real = float;
using Uint = uint;
using Mask = bool;

struct Real3 {
    Real x, y, z;
    Real3() = default;
    FN Real3(Real first, Real second, Real third) : x(first), y(second), z(third) {}
    FN explicit Real3(const vec3& v) : x(v.x), y(v.y), z(v.z) {}
};

FN Real select(Mask where, Real a, Real b) { return where ? a : b; }
FN Uint select(Mask where, Uint a, Uint b) { return where ? a : b; }
FN bool any_lane(Mask mask) { return mask; }
FN Real abs(Real x) { return ::fabsf(x); }
FN Real floor(Real x) { return ::floorf(x); }
FN Real sqrt(Real x) { return ::sqrtf(x); }
// to_real() and to_uint() treat the word as a signed integer, as SIMD conversions do.
FN Real to_real(Uint x) { return static_cast<Real>(static_cast<std::int32_t>(x)); }
FN Uint gather_words(const uint* words, Uint at) { return words[at]; }

#ifdef __CUDA_ARCH__
FN Real min(Real a, Real b) { return ::fminf(a, b); }
FN Real max(Real a, Real b) { return ::fmaxf(a, b); }
FN Real reciprocal_sqrt(Real x) { return ::rsqrtf(x); }
FN Uint to_uint(Real x) { return static_cast<Uint>(__float2int_rz(x)); }
FN Uint bits_of(Real x) { return __float_as_uint(x); }
FN Real from_bits(Uint x) { return __uint_as_float(x); }
#else
FN Real min(Real a, Real b) { return a < b ? a : b; }
FN Real max(Real a, Real b) { return a > b ? a : b; }
FN Real reciprocal_sqrt(Real x) { return 1.0F / sqrt(x); }
FN Uint to_uint(Real x) {
    return static_cast<Uint>(static_cast<std::int32_t>(min(max(x, -2147483648.0F), 2147483520.0F)));
}
FN Uint bits_of(Real x) {
    Uint bits = 0;
    std::memcpy(&bits, &x, sizeof bits);
    return bits;
}
FN Real from_bits(Uint x) {
    Real real = 0;
    std::memcpy(&real, &x, sizeof real);
    return real;
}
#endif

/// Four consecutive words.
struct WordRun {
    Uint first, second, third, fourth;
};

/// Returns the four words that start at `words[at]`.
FN WordRun gather_run(const uint* words, Uint at) {
    uint run[4];
#ifdef __CUDA_ARCH__
    MOTE_UNROLL
    for (uint i = 0; i < 4; ++i) {
        run[i] = words[at + i];
    }
#else
    std::memcpy(run, words + at, sizeof run);
#endif
    return {run[0], run[1], run[2], run[3]};
}

/// Returns the four words that start at `words[4 * at]`. They must be aligned, so that a GPU can load them at once.
FN WordRun gather_quad(const uint* words, Uint at) {
#ifdef __CUDA_ARCH__
    const uint4 quad = reinterpret_cast<const uint4*>(words)[at];
    return {quad.x, quad.y, quad.z, quad.w};
#else
    return gather_run(words, at << 2U);
#endif
}

#include "portable/common.inc"
// This file needs the definitions in common.inc, so it must come second.
#include "portable/emitter_physics.inc"

}  // namespace mote::scalar

#undef FN
