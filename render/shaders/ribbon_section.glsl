// Finds the cross-sections of a particle's ribbon, from recorded copies of its position.
uniform usamplerBuffer ribbon_history;  // The recorded position streams, one after another.
uniform int snapshot_count;
uniform vec3 snapshots[132];  // RibbonClock's snapshots, newest first.
uniform float duration;       // The ribbon's length in seconds.

// Joint 0 is the particle itself, and joint i belongs to snapshot i - 1.
RibbonSnapshot snapshot_of(int joint) {
    vec3 words = joint <= 0 ? vec3(0.0) : snapshots[2 * joint - 2];
    return RibbonSnapshot(words.x, words.y, words.z, snapshots[max(2 * joint - 1, 0)]);
}

vec3 point_of(Particle p, ShadedParticle shaded, int joint) {
    if (joint <= 0) {
        return shaded.position;
    }
    RibbonSnapshot snapshot = snapshot_of(joint);
    int at = max(int(snapshot.history_index), 0) * int(emitter.capacity) + int(p.slot);
    return ribbon_point(view, shaded, snapshot, from_bits(texelFetch(ribbon_history, at).xyz));
}

int last_joint_of(ShadedParticle shaded) {
    int last = 0;
    while (last < snapshot_count && has_joint(shaded, snapshot_of(last + 1))) {
        ++last;
    }
    return last;
}

// The line across a ribbon at one joint.
struct RibbonSection {
    vec3 centre;
    vec3 to_edge;  // It is at right angles to the ribbon and to the eye, so that the strip faces the eye.
    float fade;    // It multiplies the particle's colour and alpha.
};

// Returns the section at a joint. Joints beyond the `last` collapse on to it.
RibbonSection ribbon_section(Particle p, ShadedParticle shaded, int wanted, int last) {
    int index = min(wanted, last);
    vec3 newer = point_of(p, shaded, index - 1);
    vec3 tangent = newer - point_of(p, shaded, min(index + 1, last));
    RibbonJoint joint = ribbon_joint(view, shaded, snapshot_of(index), newer, point_of(p, shaded, index), duration);
    vec3 across = unit_or(cross(tangent, eye_direction(view, joint.position)), zero3());
    return RibbonSection(joint.position, across * (0.5 * joint.width), joint.fade);
}
