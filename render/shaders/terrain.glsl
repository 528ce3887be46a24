// Draws a height field. Each instance is a triangle strip that covers one row of cells.
#ifdef VERTEX_SHADER

uniform sampler2D source;   // The heights.
uniform mat4 model_matrix;  // It takes (u, height, v) to the world.
uniform vec3 local_sun;     // The direction of the sun in (u, height, v) space.
out vec3 scene_position;
out vec2 uv;
out vec2 visibility;  // How much of the sun's light (x) and the sky's (y) reaches the vertex.

float height_at(vec2 coord) {
    vec2 texels = vec2(textureSize(source, 0));
    return textureLod(source, (coord * (texels - 1.0) + 0.5) / texels, 0.0).x;
}

void main() {
    uv = vec2(gl_VertexID >> 1, gl_InstanceID + (gl_VertexID & 1)) / vec2(textureSize(source, 0) - 1);
    float height = height_at(uv);
    // March towards the sun for a soft shadow, which the steepest rise on the way determines.
    float sun_visibility = 1.0;
    for (float ray_length = 0.006; ray_length < 0.6; ray_length *= 1.35) {
        vec3 point = vec3(uv.x, height, uv.y) + local_sun * ray_length;
        sun_visibility =
            min(sun_visibility, 0.5 + (point.y - height_at(point.xz)) / (0.6 * ray_length * abs(local_sun.y) + 1e-6));
    }
    // Approximate ambient occlusion by comparing the height with its surroundings.
    float mean_height = 0.25 * (height_at(uv + vec2(0.015, 0.0)) + height_at(uv - vec2(0.015, 0.0)) +
                                height_at(uv + vec2(0.0, 0.015)) + height_at(uv - vec2(0.0, 0.015)));
    visibility = vec2(smooth_ramp(sun_visibility), clamp(0.8 + 7.0 * (height - mean_height), 0.3, 1.15));
    scene_position = (model_matrix * vec4(uv.x, height, uv.y, 1.0)).xyz;
    float w = 1.0;
    vec3 clip = clip_of(load_ViewUniforms(DRAW_BLOCK, 0), scene_position, w);
    gl_Position = vec4(clip, w);
}

#else

uniform sampler2D source;
uniform mat4 model_matrix;
uniform vec3 sand;
uniform vec3 grass;
uniform vec3 rock;
in vec2 uv;
in vec2 visibility;
out vec4 frag_color;

void main() {
    vec2 texels = vec2(textureSize(source, 0));
    vec2 at = (uv * (texels - 1.0) + 0.5) / texels;
    float height = texture(source, at).x;
    // Take the normal from central differences of the heights.
    vec2 slope = 0.5 * (texels - 1.0) *
                 vec2(textureOffset(source, at, ivec2(1, 0)).x - textureOffset(source, at, ivec2(-1, 0)).x,
                      textureOffset(source, at, ivec2(0, 1)).x - textureOffset(source, at, ivec2(0, -1)).x);
    vec3 normal =
        normalize(cross(mat3(model_matrix) * vec3(0.0, slope.y, 1.0), mat3(model_matrix) * vec3(1.0, slope.x, 0.0)));

    // Two scales of noise roughen the ground, and break up the borders between sand, grass and rock.
    vec3 noise_position = vec3(uv.x, 0.2 * height, uv.y);
    vec3 coarse_noise = curl_noise(noise_position * 130.0, vec3(0.0), 1u, 1.0, false);
    vec3 fine_noise =
        curl_noise(noise_position * 610.0, vec3(0.0), 2u, 1.0, false) * saturate(1.5 - 900.0 * length(fwidth(uv)));
    float rockiness =
        1.0 -
        smoothstep(0.72, 0.86, dot(normal, normalize(model_matrix[1].xyz)) + 0.05 * coarse_noise.x - 0.12 * height);
    vec3 albedo = mix(mix(sand, grass, smoothstep(-0.03, 0.0, height + 0.012 * coarse_noise.y + 0.008 * fine_noise.y)),
                      rock, rockiness);
    albedo *= 1.0 + 0.15 * coarse_noise.z + 0.25 * fine_noise.z;
    normal = normalize(normal + coarse_noise * (0.08 + 0.2 * rockiness) + 0.15 * fine_noise);

    vec3 color = albedo * (sunlight * (2.2 * saturate(dot(normal, sun)) * visibility.x) +
                           sky * ((0.6 + 0.4 * normal.y) * visibility.y));
    ViewUniforms view = load_ViewUniforms(DRAW_BLOCK, 0);
    frag_color = view.output_kind == OUTPUT_NORMALS ? normal_output(view, normal)
                                                    : apply_shading(vec4(apply_haze(view, color, scene_position), 1.0));
}

#endif
