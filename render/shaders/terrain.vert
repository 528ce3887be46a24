// Each instance is a strip, one cell wide.
uniform sampler2D source;  // the heights
uniform mat4 placement;    // from the unit square, with those heights, to the world
uniform vec3 local_sun;
out vec3 world;
out vec2 within;
out vec2 exposure;  // to the sun, and to the sky

float height_at(vec2 place) {
    vec2 texels = vec2(textureSize(source, 0));
    return textureLod(source, (place * (texels - 1.0) + 0.5) / texels, 0.0).x;
}

void main() {
    within = vec2(gl_VertexID >> 1, gl_InstanceID + (gl_VertexID & 1)) / vec2(textureSize(source, 0) - 1);
    float height = height_at(within);
    // The sun is hidden by the steepest rise towards it, and the sky by the ground around.
    float clear = 1.0;
    for (float reach = 0.006; reach < 0.6; reach *= 1.35) {
        vec3 point = vec3(within.x, height, within.y) + local_sun * reach;
        clear = min(clear, 0.5 + (point.y - height_at(point.xz)) / (0.6 * reach * abs(local_sun.y) + 1e-6));
    }
    float around = 0.25 * (height_at(within + vec2(0.015, 0.0)) + height_at(within - vec2(0.015, 0.0)) +
                           height_at(within + vec2(0.0, 0.015)) + height_at(within - vec2(0.0, 0.015)));
    exposure = vec2(smooth_ramp(clear), clamp(0.8 + 7.0 * (height - around), 0.3, 1.15));
    world = (placement * vec4(within.x, height, within.y, 1.0)).xyz;
    float w = 1.0;
    vec3 clip = clip_of(load_ViewUniforms(CALL_BLOCK, 0), world, w);
    gl_Position = vec4(clip, w);
}
