// Draws the water's surface as one quad, shaded from the fluid's normal map.
#ifdef VERTEX_SHADER

uniform mat4 model_matrix;  // It takes the unit square to the world.
out vec3 scene_position;
out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    scene_position = (model_matrix * vec4(uv, 0.0, 1.0)).xyz;
    float w = 1.0;
    vec3 clip = clip_of(load_ViewUniforms(DRAW_BLOCK, 0), scene_position, w);
    gl_Position = vec4(clip, w);
}

#else

uniform sampler2D source;  // The normal map.
uniform mat4 model_matrix;
uniform vec4 water;      // The water's colour (rgb) and clarity (w).
uniform bool has_scene;  // Whether `scene_depth` is bound.
in vec2 uv;
out vec4 frag_color;

void main() {
    ViewUniforms view = load_ViewUniforms(DRAW_BLOCK, 0);
    vec3 to_eye = eye_direction(view, scene_position);
    // Decode the normal, on the side of the surface that faces the eye.
    vec3 up = model_matrix[2].xyz * sign_of(dot(model_matrix[2].xyz, to_eye));
    vec2 normal_xy = (texture(source, uv).xy * 65535.0 - 32768.0) / 32767.0;
    vec3 normal = normalize(model_matrix[0].xyz) * normal_xy.x + normalize(model_matrix[1].xyz) * normal_xy.y +
                  up * sqrt(saturate(1.0 - dot(normal_xy, normal_xy)));

    // The surface reflects, by Schlick's Fresnel term, a sky that is pale at the horizon and bright around the sun.
    vec3 reflection = reflect(-to_eye, normal);
    float fresnel = 0.02 + 0.98 * pow(saturate(1.0 - dot(normal, to_eye)), 5.0);
    float sun_cosine = saturate(dot(reflection, sun));
    vec3 sky_color =
        mix(sky, 0.5 * (sky + sunlight), pow(1.0 - saturate(dot(reflection, up)), 4.0)) +
        sunlight * (2.0 * pow(sun_cosine, 8.0) + 10.0 * pow(sun_cosine, 90.0) + 150.0 * pow(sun_cosine, 1500.0));
    // Light scatters back out of the water, most of all from slopes that face the sun.
    vec3 scattered = water.rgb * (sky + sunlight * max(1.0 + 3.0 * dot(normal - up, sun), 0.1));

    // The opacity grows with the distance that the view ray travels under water. With no scene depth, it is opaque.
    float thickness = 1e12;
    if (has_scene) {
        thickness = max(scene_gap(view), 0.0) / -dot(to_eye, view.forward);
    }
    float opacity = 1.0 - exp(-thickness * max(1.0 + 2.0 * dot(normal - up, to_eye), 0.2) / water.w);
    float alpha = mix(opacity, 1.0, fresnel);
    vec3 color = mix(scattered * opacity, sky_color, fresnel) / alpha;
    frag_color = view.output_kind == OUTPUT_NORMALS ? normal_output(view, normal)
                                                    : apply_shading(vec4(apply_haze(view, color, scene_position), 1.0) *
                                                                    (alpha * saturate(40.0 * thickness / water.w)));
}

#endif
