// The light on terrain and water.
uniform vec3 sun;
uniform vec3 sunlight;
uniform vec3 sky;
uniform vec4 haze;  // its colour, and its density

vec4 normal_output(ViewUniforms view, vec3 normal) {
    return vec4(vec3(dot(normal, view.right), dot(normal, view.up), -dot(normal, view.forward)) * 0.5 + 0.5, 1.0);
}

vec3 apply_haze(ViewUniforms view, vec3 color, vec3 point) {
    float optical_depth = haze.w * distance(point, view.eye);
    return encode_for_target(view, mix(haze.rgb, color, exp(-optical_depth * optical_depth)));
}
