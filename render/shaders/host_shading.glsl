// The code that precedes every layer's fragment shader. If the host has a `mote_shade`, SHADED is defined and that
// function is linked from a separate shader. Otherwise apply_shading() leaves the colour unchanged.
in vec3 scene_position;  // From the view's origin.

#ifdef SHADED
vec4 shade(vec4 color, vec3 position);
vec4 apply_shading(vec4 color) { return shade(color, scene_position + load_ViewUniforms(DRAW_BLOCK, 0).origin); }
#else
vec4 apply_shading(vec4 color) { return color; }
#endif
