// Draws each particle's ribbon as a triangle strip, from the particle back through recorded copies of its position.
// There is one instance for each particle, and two vertices for each joint.
#ifdef VERTEX_SHADER

out vec3 scene_position;
out vec4 particle_color;
// The signed distance from the centre line (x), and half the width (y). Their ratio runs from -1 to 1 across the strip.
// Interpolating the ratio itself would bend the centre line wherever the ribbon tapers.
out vec2 ribbon_offset;

void main() {
    Particle p = begin_particle(gl_InstanceID);
    ShadedParticle shaded = shade_particle(view, p);
    RibbonSection section = ribbon_section(p, shaded, gl_VertexID >> 1, last_joint_of(shaded));
    particle_color = premultiplied_color(shaded) * section.fade;
    float side = float(gl_VertexID & 1) * 2.0 - 1.0;
    ribbon_offset = vec2(side, 1.0) * length(section.to_edge);
    scene_position = section.centre + section.to_edge * side;
    float w = 1.0;
    vec3 clip = clip_of(view, scene_position, w);
    gl_Position = shaded.visible ? vec4(clip, w) : CULLED_POSITION;
}

#else

in vec4 particle_color;
in vec2 ribbon_offset;
out vec4 frag_color;

void main() {
    float side = ribbon_offset.x / max(ribbon_offset.y, TINY);
    frag_color = apply_shading(particle_color * dot_profile(side * side));
}

#endif
