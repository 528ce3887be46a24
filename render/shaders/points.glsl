// Draws each particle as a soft dot. A dot that is too small to have a shape is spread bilinearly over four pixels or,
// if the effect is unfiltered, added to the nearest pixel. With WIDE_DOTS, the shader draws only the dots that are too
// wide for the driver's points, which wide_dots.geom turns into quads. Without it, it draws all the others.
uniform vec4 viewport;  // Its origin and size, in framebuffer pixels.

#ifdef VERTEX_SHADER

uniform bool always_adds;  // Particles hide nothing, even if their emitter blends by alpha.

#ifdef WIDE_DOTS
out vec3 dot_position;
out vec4 dot_color;
out vec3 dot_footprint;
out vec4 dot_box;  // The lower left and upper right corners in clip space. They are equal if there is nothing to draw.
#else
out vec3 scene_position;
flat out vec4 particle_color;
// xy is the centre in framebuffer pixels. z is 1 / radius^2 for a dot, 0 for bilinear, and -1 for the nearest pixel.
flat out vec3 footprint;
#endif

void main() {
    Particle p = begin_particle(gl_VertexID);
    ShadedParticle shaded = shade_particle(view, p);
    Splat splat = splat_of(view, shaded);
    bool large = splat.diameter > view.min_round_diameter;
    float side = large ? ceil(splat.diameter) : view.filtered != 0u ? 2.0 : 1.0;
    // GL drops a point whose centre is outside the view, and limits a point's size. Such a point is replaced by one
    // that covers only its pixels within the view.
    vec2 size = viewport.zw;
    vec2 centre = vec2(splat.x, size.y - splat.y);
    vec2 low = clamp(floor(centre - 0.5 * side + 0.5), vec2(0.0), size);
    vec2 high = clamp(floor(centre + 0.5 * side + 0.5), vec2(0.0), size);
    vec4 box = (vec4(low, high) / size.xyxy * 2.0 - 1.0) * shaded.w;
    vec4 position = vec4(shaded.clip, shaded.w);
    if (any(greaterThanEqual(abs(position.xy), position.ww)) || side > view.max_round_diameter) {
        position.xy = 0.5 * (box.xy + box.zw);
        side = large || side > 1.0 ? max(high.x - low.x, high.y - low.y) + 1.0 : 1.0;
    }
    bool shows = shaded.visible && shaded.w > 0.0 && all(lessThan(low, high));
    bool wide = side > view.max_round_diameter;
    // The colour is scaled so that the total light is the same whichever footprint is used.
    vec4 color = premultiplied_color(shaded) * (large ? 1.0 : splat.area);
    color.a = always_adds ? 0.0 : color.a;
    vec3 shape = vec3(viewport.xy + vec2(splat.x, view.upside_down != 0u ? splat.y : centre.y),
                      large                 ? 4.0 / (splat.diameter * splat.diameter)
                      : view.filtered != 0u ? 0.0
                                            : -1.0);
#ifdef WIDE_DOTS
    dot_position = shaded.position;
    dot_color = color;
    dot_footprint = shape;
    dot_box = shows && wide ? box : vec4(0.0);
    gl_Position = position;
#else
    scene_position = shaded.position;
    particle_color = color;
    footprint = shape;
    gl_PointSize = side;
    gl_Position = shows && !wide ? position : CULLED_POSITION;
#endif
}

#else

flat in vec4 particle_color;
flat in vec3 footprint;
out vec4 frag_color;

void main() {
    vec2 offset = gl_FragCoord.xy - footprint.xy;
    vec2 tent = max(1.0 - abs(offset), 0.0);
    frag_color = particle_color * (footprint.z > 0.0    ? dot_profile(dot(offset, offset) * footprint.z)
                                   : footprint.z == 0.0 ? tent.x * tent.y
                                                        : 1.0);
    frag_color = apply_shading(frag_color / max(frag_color.a, 1.0));
    // Some drivers let a point reach beyond the viewport, into whatever the host has drawn beside it.
    if (any(greaterThan(abs(gl_FragCoord.xy - viewport.xy - 0.5 * viewport.zw), 0.5 * viewport.zw))) {
        frag_color = vec4(0.0);
    }
}

#endif
