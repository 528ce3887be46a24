// Starts every particle's fragment shader. The host's function is in a shader of its own.
in vec3 world_position;

#ifdef SHADED
vec4 shade(vec4 color, vec3 position);
#else
vec4 shade(vec4 color, vec3 position) { return color; }
#endif
