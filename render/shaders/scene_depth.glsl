uniform sampler2D scene_depth;  // A copy of the opaque geometry's depth buffer.

// Returns the distance from the eye to the opaque geometry at this fragment's pixel, along the view's axis.
float scene_distance(ViewUniforms view) {
    return distance_at_depth(view, texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x);
}
