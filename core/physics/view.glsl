// Transforms between world space and a view.

// Returns a point's clip-space x, y and z, and sets `w`.
FN Real3 clip_of(ViewUniforms view, Real3 point, INOUT(Real) w) {
    w = dot(point, Real3(view.row_w)) + view.shift_w;
    return Real3(dot(point, Real3(view.row_x)) + view.shift_x, dot(point, Real3(view.row_y)) + view.shift_y,
                 dot(point, Real3(view.row_z)) + view.shift_z);
}

// Returns a point's distance in front of the eye, along the view's axis.
FN Real depth_of(ViewUniforms view, Real3 point) { return dot(point - Real3(view.eye), Real3(view.forward)); }

FN bool is_orthographic(ViewUniforms view) {
    return view.row_w.x == 0.0f && view.row_w.y == 0.0f && view.row_w.z == 0.0f;
}

// Returns how far the scene lies behind a point, along the view's axis. `depth` is the depth buffer's value at the
// point's pixel. Under an oblique near plane, that value depends on the pixel as well as on the distance, so this
// follows the pixel's own ray.
FN Real distance_to_scene(ViewUniforms view, Real3 point, Real depth) {
    Real distance = depth_of(view, point);
    Real3 ray = is_orthographic(view) ? cross(Real3(view.row_x), Real3(view.row_y)) : point - Real3(view.eye);
    ray = ray * (1.0f / dot(ray, Real3(view.forward)));
    Real w = Real(1.0f);
    Real3 start = clip_of(view, is_orthographic(view) ? point - ray * distance : Real3(view.eye), w);
    Real z = view.depth_from_zero != 0u ? depth : depth * 2.0f - 1.0f;
    Real scene = (start.z - z * w) / (z * dot(ray, Real3(view.row_w)) - dot(ray, Real3(view.row_z)));
    if (!is_orthographic(view)) {
        // A ray may never reach the far plane, if that is tilted or infinitely distant.
        scene = select(scene > 0.0f && scene < 1e18f, scene, Real(1e18f));
    }
    return scene - distance;
}

// Returns the unit vector from a point towards the eye. In an orthographic view it is the same everywhere.
FN Real3 eye_direction(ViewUniforms view, Real3 point) {
    Real3 backward = Real3(view.forward) * Real(-1.0f);
    return is_orthographic(view) ? backward : unit_or(Real3(view.eye) - point, backward);
}
