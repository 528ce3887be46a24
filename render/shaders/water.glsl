// The water's surface: one quad, shaded from the fluid's normal map.
#ifdef VERTEX_SHADER

uniform mat4 placement;  // from the unit square to the world
out vec3 world;
out vec2 within;

void main() {
    within = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    world = (placement * vec4(within, 0.0, 1.0)).xyz;
    float w = 1.0;
    vec3 clip = clip_of(load_ViewUniforms(CALL_BLOCK, 0), world, w);
    gl_Position = vec4(clip, w);
}

#else

uniform sampler2D source;  // the normal map
uniform mat4 placement;
uniform vec4 water;  // its colour, and its clarity
uniform bool has_scene;
in vec2 within;
out vec4 light;

void main() {
    ViewUniforms view = load_ViewUniforms(CALL_BLOCK, 0);
    vec3 eye = eye_direction(view, world);
    vec3 up = placement[2].xyz * sign_of(dot(placement[2].xyz, eye));
    vec2 tilt = (texture(source, within).xy * 65535.0 - 32768.0) / 32767.0;
    vec3 normal = normalize(placement[0].xyz) * tilt.x + normalize(placement[1].xyz) * tilt.y +
                  up * sqrt(saturate(1.0 - dot(tilt, tilt)));

    // Schlick's Fresnel term reflects a sky that is pale at the horizon and around the sun.
    vec3 mirrored = reflect(-eye, normal);
    float reflected = 0.02 + 0.98 * pow(saturate(1.0 - dot(normal, eye)), 5.0);
    float sunward = saturate(dot(mirrored, sun));
    vec3 heaven = mix(sky, 0.5 * (sky + sunlight), pow(1.0 - saturate(dot(mirrored, up)), 4.0)) +
                  sunlight * (2.0 * pow(sunward, 8.0) + 10.0 * pow(sunward, 90.0) + 150.0 * pow(sunward, 1500.0));
    // Light that enters the faces towards the sun scatters back out.
    vec3 body = water.rgb * (sky + sunlight * max(1.0 + 3.0 * dot(normal - up, sun), 0.1));

    float thickness = 1e12;
    if (has_scene) {
        thickness = max(scene_distance(view) - dot(world - view.eye, view.forward), 0.0) / -dot(eye, view.forward);
    }
    float murk = 1.0 - exp(-thickness * max(1.0 + 2.0 * dot(normal - up, eye), 0.2) / water.w);
    float alpha = mix(murk, 1.0, reflected);
    vec3 color = mix(body * murk, heaven, reflected) / alpha;
    light = view.output_kind == OUTPUT_NORMALS
                ? normal_output(view, normal)
                : shade(vec4(hazy(view, color, world), 1.0) * (alpha * saturate(40.0 * thickness / water.w)), world);
}

#endif
