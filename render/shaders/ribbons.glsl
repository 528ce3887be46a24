// Draws each particle's ribbon as a triangle strip, from the particle back through recorded copies of its position.
// There is one instance for each particle, and two vertices for each joint.
#ifdef VERTEX_SHADER

uniform usamplerBuffer ribbon_history;  // The recorded position streams, one after another.
uniform int snapshot_count;
// RibbonClock's snapshots, newest first: the index in `ribbon_history` (x), the age in seconds (y), and the fraction of
// the segment that is drawn (z).
uniform vec3 snapshots[65];
uniform float duration;  // The ribbon's length in seconds.

out vec3 world_position;
out vec4 particle_color;
out float side;  // It runs from -1 to 1 across the strip.

// Returns a joint's position. Joint 0 is the particle itself, and joint i is ribbon snapshot i - 1.
vec3 recorded_position(Particle p, ShadedParticle shaded, int index) {
    if (index <= 0) {
        return shaded.position;
    }
    int history_index = int(snapshots[index - 1].x);
    return from_bits(texelFetch(ribbon_history, history_index * int(emitter.capacity) + int(p.slot)).xyz);
}

void main() {
    Particle p = begin_particle(gl_InstanceID);
    ShadedParticle shaded = shade_particle(view, p);
    // Find the oldest joint that was recorded after this particle's birth. Any further vertices collapse onto it.
    int last = 0;
    while (last < snapshot_count && was_born(shaded, snapshots[last].y)) {
        ++last;
    }
    int index = min(gl_VertexID >> 1, last);
    vec3 snapshot = index == 0 ? vec3(0.0) : snapshots[index - 1];
    vec3 newer = recorded_position(p, shaded, index - 1);
    vec3 tangent = newer - recorded_position(p, shaded, min(index + 1, last));
    RibbonJoint joint =
        ribbon_joint(view, shaded, newer, recorded_position(p, shaded, index), snapshot.y, snapshot.z, duration);
    particle_color = premultiplied_color(shaded) * joint.fade;
    side = float(gl_VertexID & 1) * 2.0 - 1.0;
    // Offset the vertex sideways, so that the strip faces the eye.
    vec3 across = unit_or(cross(tangent, eye_direction(view, joint.position)), zero3());
    world_position = joint.position + across * (0.5 * joint.width * side);
    float w = 1.0;
    vec3 clip = clip_of(view, world_position, w);
    gl_Position = shaded.visible ? vec4(clip, w) : CULLED_POSITION;
}

#else

in vec4 particle_color;
in float side;
out vec4 frag_color;

void main() { frag_color = shade(particle_color * dot_profile(side * side), world_position); }

#endif
