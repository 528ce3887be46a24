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
