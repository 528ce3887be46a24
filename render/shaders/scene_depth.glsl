uniform sampler2D scene_depth;

// How far the scene is behind this fragment's pixel, along the view's axis.
float scene_distance(ViewUniforms view) {
    return distance_at_depth(view, texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x);
}
