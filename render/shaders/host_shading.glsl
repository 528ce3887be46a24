// The code that precedes every layer's fragment shader. If the host has a `mote_shade`, SHADED is defined and that
// function is linked from a separate shader. Otherwise shade() leaves the colour unchanged.
in vec3 world_position;

#ifdef SHADED
vec4 shade(vec4 color, vec3 position);
#else
vec4 shade(vec4 color, vec3 position) { return color; }
#endif
