// The filters of the post chain; GlPost defines a macro to select one. Textures store their rows from the bottom up,
// but the filters count rows from the top, so that they match the CPU's.
uniform sampler2D source;
uniform sampler2D bloom;
uniform usampler2D splats;
uniform sampler2D surface_color;  // It has been through all the filters.
uniform bool has_surface_color;
uniform ivec2 target_size;
uniform ivec2 blur_axis;   // (1, 0) or (0, 1).
uniform int taps;          // The number of blur weights in the draw block, from the centre outwards.
uniform vec2 mix_weights;  // The weights of `source` (x) and `bloom` (y).
out vec4 result;

// Reads a texel, counting rows from the top and clamping to the edges.
vec4 fetch(sampler2D tex, ivec2 at) {
    ivec2 last = textureSize(tex, 0) - 1;
    ivec2 clamped = clamp(at, ivec2(0), last);
    return texelFetch(tex, ivec2(clamped.x, last.y - clamped.y), 0);
}

// Samples a half-size texture bilinearly at a full-size pixel.
vec4 upsample(sampler2D tex, ivec2 at) {
    ivec2 nearest = at >> 1;
    ivec2 neighbour = nearest + (at & 1) * 2 - 1;
    return mix(mix(fetch(tex, nearest), fetch(tex, ivec2(neighbour.x, nearest.y)), 0.25),
               mix(fetch(tex, ivec2(nearest.x, neighbour.y)), fetch(tex, neighbour), 0.25), 0.25);
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.x, float(target_size.y) - gl_FragCoord.y);
#if defined(RESOLVE)
    // Unpack the splat image, which has a border of one pixel, into additive light.
    uvec2 words = texelFetch(splats, at + 1, 0).xy;
    result = vec4(unpack_levels(words.x, words.y) / SPLAT_WHITE, 0.0);
#elif defined(BLUR)
    // Apply one axis of a separable Gaussian.
    result = fetch(source, at) * from_bits(word_of(DRAW_BLOCK, 0));
    for (int i = 1; i < taps; ++i) {
        result +=
            (fetch(source, at + blur_axis * i) + fetch(source, at - blur_axis * i)) * from_bits(word_of(DRAW_BLOCK, i));
    }
#elif defined(DOWNSAMPLE)
    // Halve the size with a 4 x 4 binomial filter.
    const vec4 weights = vec4(0.125, 0.375, 0.375, 0.125);
    result = vec4(0.0);
    for (int i = 0; i < 16; ++i) {
        result += fetch(source, 2 * at - 1 + ivec2(i & 3, i >> 2)) * (weights[i & 3] * weights[i >> 2]);
    }
#elif defined(UPSAMPLE)
    result = upsample(bloom, at) * mix_weights.y;
#else
    // COMPOSITE and TONE_MAP both mix the sharp picture with its bloom.
    result = fetch(source, at) * mix_weights.x;
    if (mix_weights.y > 0.0) {
        result += upsample(bloom, at) * mix_weights.y;
    }
#ifdef TONE_MAP
    vec3 surface = has_surface_color ? fetch(surface_color, at).rgb : result.rgb;
    uint rgba = tone_map_and_encode(load_ToneMapRecord(DRAW_BLOCK, 0), result.rgb, surface, result.a,
                                    uint(at.y * target_size.x + at.x));
    result = vec4((uvec4(rgba) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
#endif
#endif
}
