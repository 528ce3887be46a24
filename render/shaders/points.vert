// A point is a soft dot. One too small for that is filtered over four pixels, or put into the nearest.
uniform vec2 viewport_corner;

out vec3 world;
flat out vec4 paint;
flat out vec3 spot;  // its centre in window pixels, and 1 / radius^2; 0 if filtered, -1 if nearest

void main() {
    Particle p = begin_particle(gl_VertexID);
    ShadedParticle shaded = shade_particle(view, p);
    Splat splat = splat_of(view, shaded);
    bool large = splat.diameter > view.round_from;
    float diameter = min(splat.diameter, view.round_to);
    paint = paint_of(shaded) * (large ? splat.area / (diameter * diameter * DOT_COVERAGE) : splat.area);
    spot = vec3(viewport_corner + vec2(splat.x, view.upside_down != 0u ? splat.y : float(view.height) - splat.y),
                large ? 4.0 / (diameter * diameter) : 0.0);
    spot.z = !large && view.filtered == 0u ? -1.0 : spot.z;
    world = shaded.position;
    gl_PointSize = large ? ceil(diameter) : view.filtered != 0u ? 2.0 : 1.0;
    gl_Position = shaded.visible ? vec4(shaded.clip, shaded.w) : NOWHERE;
}
