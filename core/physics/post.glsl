// Packs light into splat images, and tone-maps light into 8-bit pixels. Light is linear and premultiplied, and already
// includes the exposure.

// Returns the brightness of the soft dot that draws a particle without a texture. The dot's radius is 1.
FN Real dot_profile(Real radius_squared) {
    Real t = max(1.0f - radius_squared, 0.0f);
    return t * t * t;
}
// The mean of dot_profile() over the square that bounds the dot.
CONSTANT float DOT_COVERAGE = PI / 16.0f;

// The two words of a pixel in a splat image. Red is in the lowest bits.
struct PackedPixel {
    Uint low;
    Uint high;
};

// Returns the row stride of a splat image, in pixels. It leaves room for the border and for whole SIMD vectors.
FN uint splat_stride(uint width) { return (width + 2u + 31u) & ~31u; }

FN Real brightest_channel(Real3 light) { return max(max(light.x, light.y), light.z); }

// Returns whether dithering could take the light beyond a channel's highest level.
FN Mask exceeds_splat_range(Real3 light) { return brightest_channel(light) > float(SPLAT_MAX - 1u); }

// Returns a particle's dither, from -0.5 to 0.5. It makes rounding unbiased, however dim the light is.
FN Real splat_dither(Uint key) { return to_real(key & 0xffffu) * (1.0f / 65536.0f) - 0.5f; }

// Returns the dither at one pixel of a round dot. It follows the R2 low-discrepancy sequence, so that the rounding
// errors of even a single dot cancel.
FN Real dot_dither(Uint key, Uint column, Uint row) { return splat_dither(key + column * 49471u + row * 37345u); }

// Rounds light to an integer level, in the low bits of the result. Adding 1.5 * 2^23 does the rounding.
FN Uint splat_level(Real light, Real dither) { return bits_of((light + dither) + 12582912.0f); }

// Packs three levels into a pixel. The light must be within range, and the dither must be from -0.5 to 0.5.
FN PackedPixel pack_light(Real3 light, Real dither) {
    Uint green = splat_level(light.y, dither);
    PackedPixel words;
    words.low = (splat_level(light.x, dither) & SPLAT_MAX) | (green << SPLAT_BITS);
    words.high =
        ((green & SPLAT_MAX) >> (32u - SPLAT_BITS)) | (splat_level(light.z, dither) << (2u * SPLAT_BITS - 32u));
    return words;
}

// The number of a float's low bits that a bright pixel leaves out. It leaves out the sign too.
CONSTANT uint BRIGHT_SHIFT = 31u - SPLAT_BITS;

// Rounds a level to the precision of a bright pixel, and returns it as one of that pixel's channels.
FN Uint bright_channel(Real level) { return (bits_of(level) + (1u << (BRIGHT_SHIFT - 1u))) >> BRIGHT_SHIFT; }
FN Real bright_level(Uint channel) { return from_bits(channel << BRIGHT_SHIFT); }

// Returns a pixel's three levels. White is SPLAT_WHITE.
FN Real3 unpack_levels(Uint low, Uint high) {
    uint channel = (1u << SPLAT_BITS) - 1u;
    Uint red = low & channel;
    Uint green = ((low >> SPLAT_BITS) | (high << (32u - SPLAT_BITS))) & channel;
    Uint blue = high >> (2u * SPLAT_BITS - 32u);
    Real3 levels = Real3(to_real(red), to_real(green), to_real(blue));
    Mask bright = blue > Uint(channel);
    if (any_lane(bright)) {
        levels = select(bright, Real3(bright_level(red), bright_level(green), bright_level(blue & channel)), levels);
    }
    return levels;
}

// Composites light over the background. The part of it that is the colour of surfaces, such as smoke, is at most
// `surface` and at most `alpha`. With `soft`, that part and the background pass unchanged, and the rest is glow, which
// approaches white exponentially, as on film. Very bright glow spills into the other channels, so that even a pure hue
// has a white core.
FN Real3 tone_map(Real3 light, Real3 surface, Real alpha, Real3 background, bool soft) {
    Real3 behind = background * (1.0f - alpha);
    if (!soft) {
        return light + behind;
    }
    Real3 base = Real3(min(min(light.x, surface.x), alpha), min(min(light.y, surface.y), alpha),
                       min(min(light.z, surface.z), alpha));
    Real3 glow = light - base;
    Real spill = max(brightest_channel(glow) - 1.0f, 0.0f) * -0.04f;
    return one3() - (one3() - base - behind) *
                        Real3(exponential(spill - glow.x), exponential(spill - glow.y), exponential(spill - glow.z));
}

// Applies the sRGB curve. x^(1/2.4) is a polynomial in the fourth root of x, and is within 0.03 of an 8-bit level.
FN Real encode_srgb(Real linear) {
    Real x = saturate(linear);
    Real r = sqrt(sqrt(x));
    return select(x < 0.0031308f, x * 12.92f,
                  -0.06522908f + r * (0.20050893f + r * (1.11204278f + r * (-0.32482352f + r * 0.07755556f))));
}

// Returns the final 8-bit RGBA pixel, with red in the lowest byte. `pixel` seeds the dither.
FN Uint tone_map_and_encode(ToneMapRecord tone_mapping, Real3 light, Real3 surface, Real coverage, Uint pixel) {
    Real alpha = saturate(coverage);
    Real3 color = tone_map(light, surface, alpha, Real3(tone_mapping.background), tone_mapping.soft != 0u);
    Real opacity = Real(1.0f);
    if (tone_mapping.transparent != 0u) {
        // Straight alpha cannot add light, so glow is given the least opacity that can show it.
        opacity = saturate(max(brightest_channel(color), alpha));
        color = color * (1.0f / max(opacity, 1e-6f));
    }
    Real offset = Real(0.5f);
    if (tone_mapping.dither != 0u) {
        offset = to_real(hash_word(pixel) >> 8u) * (0.9f / 16777216.0f) + 0.05f;
    }
    return to_uint(encode_srgb(color.x) * 255.0f + offset) | (to_uint(encode_srgb(color.y) * 255.0f + offset) << 8u) |
           (to_uint(encode_srgb(color.z) * 255.0f + offset) << 16u) | (to_uint(opacity * 255.0f + offset) << 24u);
}
