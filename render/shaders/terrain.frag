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
