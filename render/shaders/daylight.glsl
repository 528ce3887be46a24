// The light on terrain and water.
uniform vec3 sun;
uniform vec3 sunlight;
uniform vec3 sky;
uniform vec4 haze;  // its colour, and its density

vec3 hazy(LensRecord lens, vec3 color, vec3 point) {
    float depth = haze.w * distance(point, lens.eye);
    return encoded(lens, mix(haze.rgb, color, exp(-depth * depth)));
}
