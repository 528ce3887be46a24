// Draws each particle as a soft dot. A dot that is too small to have a shape is spread bilinearly over four pixels or,
// if the effect is unfiltered, added to the nearest pixel.
#ifdef VERTEX_SHADER

uniform vec2 viewport_corner;  // The viewport's origin, in framebuffer pixels.

out vec3 world_position;
flat out vec4 particle_color;
// xy is the centre in framebuffer pixels. z is 1 / radius^2 for a dot, 0 for bilinear, and -1 for the nearest pixel.
flat out vec3 footprint;

void main() {
    Particle p = begin_particle(gl_VertexID);
    ShadedParticle shaded = shade_particle(view, p);
    Splat splat = splat_of(view, shaded);
    bool large = splat.diameter > view.min_round_diameter;
    float diameter = min(splat.diameter, view.max_round_diameter);
    // The colour is scaled so that the total light is the same whichever footprint is used.
    particle_color =
        premultiplied_color(shaded) * (large ? splat.area / (diameter * diameter * DOT_COVERAGE) : splat.area);
    footprint = vec3(viewport_corner + vec2(splat.x, view.upside_down != 0u ? splat.y : float(view.height) - splat.y),
                     large ? 4.0 / (diameter * diameter) : 0.0);
    footprint.z = !large && view.filtered == 0u ? -1.0 : footprint.z;
    world_position = shaded.position;
    gl_PointSize = large ? ceil(diameter) : view.filtered != 0u ? 2.0 : 1.0;
    gl_Position = shaded.visible ? vec4(shaded.clip, shaded.w) : CULLED_POSITION;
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
    frag_color = shade(frag_color / max(frag_color.a, 1.0), world_position);
}

#endif
