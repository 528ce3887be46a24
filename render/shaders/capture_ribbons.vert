// Captures each segment of a ribbon. There is one instance for each particle, and one vertex for each segment.
//
// A segment keeps the centres of its two sections in `centre` and `cells`, the vectors to their edges in the two axes,
// and their fades in the w of `centre` and `x_axis`. Neighbours then compute the same corners, and leave no gap.
void main() {
    Particle p = begin_particle(gl_InstanceID);
    ShadedParticle shaded = shade_particle(view, p);
    int last = last_joint_of(shaded);
    RibbonSection newer = RibbonSection(shaded.position, vec3(0.0), 0.0);
    RibbonSection older = newer;
    if (shaded.visible && gl_VertexID < last) {
        newer = ribbon_section(p, shaded, gl_VertexID, last);
        older = ribbon_section(p, shaded, gl_VertexID + 1, last);
    }
    capture_instance(SpriteInstance(vec4(newer.centre, newer.fade), vec4(newer.to_edge, older.fade),
                                    vec4(older.to_edge, RIBBON_LAYER), premultiplied_color(shaded),
                                    uvec4(bits_of(older.centre), 0u)));
}
