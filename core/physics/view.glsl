// Transforms between world space and a view.

// Returns a point's clip-space x, y and z, and sets `w`.
FN Real3 clip_of(ViewUniforms view, Real3 point, INOUT(Real) w) {
    w = dot(point, Real3(view.row_w)) + view.shift_w;
    return Real3(dot(point, Real3(view.row_x)) + view.shift_x, dot(point, Real3(view.row_y)) + view.shift_y,
                 dot(point, Real3(view.row_z)) + view.shift_z);
}

// Returns a point's distance in front of the eye, along the view's axis.
FN Real depth_of(ViewUniforms view, Real3 point) { return dot(point - Real3(view.eye), Real3(view.forward)); }

// Converts a depth buffer's value to a distance along the view's axis.
FN Real distance_at_depth(ViewUniforms view, Real depth) {
    Real z = view.depth_from_zero != 0u ? depth : depth * 2.0f - 1.0f;
    Real3 row_z = Real3(view.row_z);
    Real3 row_w = Real3(view.row_w);
    return (dot(row_z, Real3(view.eye)) + view.shift_z - z * (dot(row_w, Real3(view.eye)) + view.shift_w)) /
           (z * dot(row_w, Real3(view.forward)) - dot(row_z, Real3(view.forward)));
}

// Returns the unit vector from a point towards the eye. In an orthographic view it is the same everywhere.
FN Real3 eye_direction(ViewUniforms view, Real3 point) {
    Real3 backward = Real3(view.forward) * Real(-1.0f);
    bool orthographic = view.row_w.x == 0.0f && view.row_w.y == 0.0f && view.row_w.z == 0.0f;
    return orthographic ? backward : unit_or(Real3(view.eye) - point, backward);
}
