// A strip from the particle back through snapshots of its position stream.
uniform usamplerBuffer history;
uniform int snapshot_count;
uniform vec3 snapshots[65];  // RibbonClock's: place, age and reach
uniform float duration;

out vec3 world;
out vec4 paint;
out float side;

// Joint 0 is the particle itself; the others are snapshots.
vec3 joint(Particle p, ShadedParticle shaded, int index) {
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
    vec3 newer = joint(p, shaded, index - 1);
    vec3 heading = newer - joint(p, shaded, min(index + 1, last));
    vec3 here = lerp(newer, joint(p, shaded, index), snapshot.z);
    float left = ribbon_left(shaded, snapshot.y, duration);
    float w = 1.0;
    clip_of(view, here, w);
    float width = ribbon_width(shaded, left);
    paint = paint_of(shaded) * (left * widen(width, w));
    side = float(gl_VertexID & 1) * 2.0 - 1.0;
    vec3 across = unit_or(cross(heading, towards_eye(here)), zero3());
    world = here + across * (0.5 * width * side);
    vec3 clip = clip_of(view, world, w);
    gl_Position = shaded.visible ? vec4(clip, w) : NOWHERE;
}
