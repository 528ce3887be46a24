uniform sampler2D scene_depth;  // A copy of the opaque geometry's depth buffer.

// Returns how far the opaque geometry lies behind this fragment, along the view's axis.
float scene_gap(ViewUniforms view) {
    return distance_to_scene(view, scene_position, texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x);
}
