// A strip from the particle back through snapshots of its position stream.
uniform usamplerBuffer history;
uniform int snapshot_count;
uniform vec2 snapshots[66];  // newest first: its place in the history, and its age in seconds
uniform float duration;

out vec3 world;
out vec4 paint;
out float side;

// Joint 0 is the particle itself; the others are snapshots. w is the joint's age.
vec4 joint(Particle p, Sight sight, int index) {
    if (index <= 0) {
        return vec4(sight.position, 0.0);
    }
    vec2 snapshot = snapshots[index - 1];
    return vec4(from_bits(texelFetch(history, int(snapshot.x) * int(emitter.capacity) + int(p.slot)).xyz), snapshot.y);
}

void main() {
    Particle p = begin_particle(gl_InstanceID);
    Sight sight = sight_of(lens, p);
    // Snapshots from before its birth are of some other particle.
    int last = 0;
    while (last < snapshot_count && snapshots[last].y < sight.age - 0.5 * scene.tick_seconds) {
        ++last;
    }
    int index = min(gl_VertexID >> 1, last);
    vec4 here = joint(p, sight, index);
    vec4 newer = joint(p, sight, index - 1);
    vec3 heading = newer.xyz - joint(p, sight, min(index + 1, last)).xyz;
    // The tail is cut to the exact duration, so that it slides and does not jump.
    if (here.w > duration) {
        here = mix(newer, here, (duration - newer.w) / (here.w - newer.w));
    }
    float left = saturate(1.0 - here.w / min(duration, max(sight.age, TINY)));
    float w = 1.0;
    clip_of(lens, here.xyz, w);
    float width = sight.size * emitter.sprite.ribbon_width * sqrt(left);
    paint = paint_of(sight) * (left * widen(width, w));
    side = float(gl_VertexID & 1) * 2.0 - 1.0;
    vec3 across = unit_or(cross(heading, towards_eye(here.xyz)), zero3());
    world = here.xyz + across * (0.5 * width * side);
    vec3 clip = clip_of(lens, world, w);
    gl_Position = sight.visible ? vec4(clip, w) : NOWHERE;
}
