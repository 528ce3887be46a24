// What any stage may need to know of the framebuffer.

// A framebuffer that blends sRGB values is given such values.
vec3 encode_for_target(ViewUniforms view, vec3 color) {
    if (view.gamma == 0u) {
        return color;
    }
    float excess = max(max(color.r, color.g), max(color.b, 1.0));
    return vec3(encode_srgb(color.r / excess), encode_srgb(color.g / excess), encode_srgb(color.b / excess)) * excess;
}
