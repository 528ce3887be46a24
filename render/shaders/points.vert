// A point is a soft dot. One too small for that is filtered over four pixels, or put into the nearest.
uniform vec2 viewport_corner;

out vec3 world;
flat out vec4 paint;
flat out vec3 spot;  // its centre in window pixels, and 1 / radius^2; 0 if filtered, -1 if nearest

void main() {
    Particle p = begin_particle(gl_VertexID);
    Sight sight = sight_of(lens, p);
    Splat splat = splat_of(lens, sight);
    bool large = splat.diameter > lens.round_from;
    float diameter = min(splat.diameter, lens.round_to);
    paint = paint_of(sight) * (large ? splat.area / (diameter * diameter * DOT_COVERAGE) : splat.area);
    spot = vec3(viewport_corner + vec2(splat.x, lens.upside_down != 0u ? splat.y : float(lens.height) - splat.y),
                large ? 4.0 / (diameter * diameter) : 0.0);
    spot.z = !large && lens.filtered == 0u ? -1.0 : spot.z;
    world = sight.position;
    gl_PointSize = large ? ceil(diameter) : lens.filtered != 0u ? 2.0 : 1.0;
    gl_Position = sight.visible ? vec4(sight.clip, sight.w) : NOWHERE;
}
