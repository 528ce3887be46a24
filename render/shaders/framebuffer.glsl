// Colour encoding for the framebuffer that is being drawn into. Both shader stages use it.

// Applies the sRGB curve if the framebuffer stores gamma-encoded colour that GL does not convert. A colour brighter
// than white is scaled into range for the curve, and scaled back afterwards.
vec3 encode_for_target(ViewUniforms view, vec3 color) {
    if (view.gamma == 0u) {
        return color;
    }
    float excess = max(max(color.r, color.g), max(color.b, 1.0));
    return vec3(encode_srgb(color.r / excess), encode_srgb(color.g / excess), encode_srgb(color.b / excess)) * excess;
}
