// The passes of the post chain. Pictures here run from the bottom row up, but filters count from the top, as
// the CPU's do.
uniform sampler2D source;
uniform sampler2D glow;
uniform usampler2D splats;
uniform ivec2 size;
uniform ivec2 heading;
uniform int taps;
uniform vec2 shares;
out vec4 result;

vec4 fetch(sampler2D picture, ivec2 at) {
    ivec2 last = textureSize(picture, 0) - 1;
    ivec2 inside = clamp(at, ivec2(0), last);
    return texelFetch(picture, ivec2(inside.x, last.y - inside.y), 0);
}

vec4 enlarged(sampler2D picture, ivec2 at) {
    ivec2 near = at >> 1;
    ivec2 far = near + (at & 1) * 2 - 1;
    return mix(mix(fetch(picture, near), fetch(picture, ivec2(far.x, near.y)), 0.25),
               mix(fetch(picture, ivec2(near.x, far.y)), fetch(picture, far), 0.25), 0.25);
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.x, float(size.y) - gl_FragCoord.y);
#if defined(RESOLVE)
    uvec2 words = texelFetch(splats, at + 1, 0).xy;
    result = vec4(unpack_levels(words.x, words.y) / SPLAT_WHITE, 0.0);
#elif defined(BLUR)
    result = fetch(source, at) * from_bits(word_of(CALL_BLOCK, 0));
    for (int i = 1; i < taps; ++i) {
        result +=
            (fetch(source, at + heading * i) + fetch(source, at - heading * i)) * from_bits(word_of(CALL_BLOCK, i));
    }
#elif defined(SHRINK)
    const vec4 weights = vec4(0.125, 0.375, 0.375, 0.125);
    result = vec4(0.0);
    for (int i = 0; i < 16; ++i) {
        result += fetch(source, 2 * at - 1 + ivec2(i & 3, i >> 2)) * (weights[i & 3] * weights[i >> 2]);
    }
#elif defined(ENLARGE)
    result = enlarged(glow, at) * shares.y;
#else
    result = fetch(source, at) * shares.x;
    if (shares.y > 0.0) {
        result += enlarged(glow, at) * shares.y;
    }
#ifdef TONE_MAP
    uint pixel =
        tone_map_and_encode(load_ToneMapRecord(CALL_BLOCK, 0), result.rgb, result.a, uint(at.y * size.x + at.x));
    result = vec4((uvec4(pixel) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
#endif
#endif
}
