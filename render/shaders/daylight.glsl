// The light on terrain and water.
uniform vec3 sun;
uniform vec3 sunlight;
uniform vec3 sky;
uniform vec4 haze;  // its colour, and its density

vec4 painted_normal(LensRecord lens, vec3 normal) {
    return vec4(vec3(dot(normal, lens.right), dot(normal, lens.up), -dot(normal, lens.forward)) * 0.5 + 0.5, 1.0);
}

vec3 hazy(LensRecord lens, vec3 color, vec3 point) {
    float depth = haze.w * distance(point, lens.eye);
    return encoded(lens, mix(haze.rgb, color, exp(-depth * depth)));
}
