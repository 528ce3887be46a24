// A strip from the particle back through snapshots of its position stream.
#ifdef VERTEX_SHADER

uniform usamplerBuffer history;
uniform int snapshot_count;
uniform vec3 snapshots[65];  // RibbonClock's: place, age and reach
uniform float duration;

out vec3 world;
out vec4 paint;
out float side;

// Joint 0 is the particle itself; the others are snapshots.
vec3 recorded(Particle p, ShadedParticle shaded, int index) {
    if (index <= 0) {
        return shaded.position;
    }
    int place = int(snapshots[index - 1].x);
    return from_bits(texelFetch(history, place * int(emitter.capacity) + int(p.slot)).xyz);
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
    vec3 newer = recorded(p, shaded, index - 1);
    vec3 heading = newer - recorded(p, shaded, min(index + 1, last));
    RibbonJoint joint = ribbon_joint(view, shaded, newer, recorded(p, shaded, index), snapshot.y, snapshot.z, duration);
    paint = paint_of(shaded) * joint.fade;
    side = float(gl_VertexID & 1) * 2.0 - 1.0;
    vec3 across = unit_or(cross(heading, eye_direction(view, joint.position)), zero3());
    world = joint.position + across * (0.5 * joint.width * side);
    float w = 1.0;
    vec3 clip = clip_of(view, world, w);
    gl_Position = shaded.visible ? vec4(clip, w) : NOWHERE;
}

#else

in vec4 paint;
in float side;
out vec4 light;

void main() { light = shade(paint * dot_profile(side * side), world); }

#endif
