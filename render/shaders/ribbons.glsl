// A strip from the particle back through snapshots of its position stream.
#ifdef VERTEX_SHADER

uniform usamplerBuffer ribbon_history;
uniform int snapshot_count;
uniform vec3 snapshots[65];  // RibbonClock's: place, age and reach
uniform float duration;

out vec3 world_position;
out vec4 particle_color;
out float side;

// Joint 0 is the particle itself; the others are snapshots.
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
