// Each instance is a strip, one cell wide.
#ifdef VERTEX_SHADER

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

#else

uniform sampler2D source;
uniform mat4 placement;
uniform vec3 sand;
uniform vec3 grass;
uniform vec3 rock;
in vec2 within;
in vec2 exposure;
out vec4 light;

void main() {
    vec2 texels = vec2(textureSize(source, 0));
    vec2 at = (within * (texels - 1.0) + 0.5) / texels;
    float height = texture(source, at).x;
    vec2 slope = 0.5 * (texels - 1.0) *
                 vec2(textureOffset(source, at, ivec2(1, 0)).x - textureOffset(source, at, ivec2(-1, 0)).x,
                      textureOffset(source, at, ivec2(0, 1)).x - textureOffset(source, at, ivec2(0, -1)).x);
    vec3 normal =
        normalize(cross(mat3(placement) * vec3(0.0, slope.y, 1.0), mat3(placement) * vec3(1.0, slope.x, 0.0)));

    // Two scales of noise roughen the ground, and break up the borders between its kinds.
    vec3 place = vec3(within.x, 0.2 * height, within.y);
    vec3 lumps = curl_noise(place * 130.0, vec3(0.0), 1u, 1.0, false);
    vec3 grit = curl_noise(place * 610.0, vec3(0.0), 2u, 1.0, false) * saturate(1.5 - 900.0 * length(fwidth(within)));
    float steep =
        1.0 - smoothstep(0.72, 0.86, dot(normal, normalize(placement[1].xyz)) + 0.05 * lumps.x - 0.12 * height);
    vec3 ground = mix(mix(sand, grass, smoothstep(-0.03, 0.0, height + 0.012 * lumps.y + 0.008 * grit.y)), rock, steep);
    ground *= 1.0 + 0.15 * lumps.z + 0.25 * grit.z;
    normal = normalize(normal + lumps * (0.08 + 0.2 * steep) + 0.15 * grit);

    vec3 color = ground * (sunlight * (2.2 * saturate(dot(normal, sun)) * exposure.x) +
                           sky * ((0.6 + 0.4 * normal.y) * exposure.y));
    ViewUniforms view = load_ViewUniforms(CALL_BLOCK, 0);
    light = view.output_kind == OUTPUT_NORMALS ? normal_output(view, normal)
                                               : shade(vec4(hazy(view, color, world), 1.0), world);
}

#endif
