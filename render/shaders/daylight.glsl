// The lighting that terrain and water share. The colours are linear.
uniform vec3 sun;  // The unit vector towards the sun.
uniform vec3 sunlight;
uniform vec3 sky;
uniform vec4 haze;  // The haze's colour (rgb) and density (w).

// Encodes a world-space normal as a view-space one, with each component from 0 to 1.
vec4 normal_output(ViewUniforms view, vec3 normal) {
    return vec4(vec3(dot(normal, view.right), dot(normal, view.up), -dot(normal, view.forward)) * 0.5 + 0.5, 1.0);
}

// Applies exponential-squared fog, and encodes the result for the framebuffer.
vec3 apply_haze(ViewUniforms view, vec3 color, vec3 point) {
    float optical_depth = haze.w * distance(point, view.eye);
    return encode_for_target(view, mix(haze.rgb, color, exp(-optical_depth * optical_depth)));
}
