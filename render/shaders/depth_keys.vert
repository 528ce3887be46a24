// Computes each particle's depth-sorting key, which transform feedback captures.
flat out uint key;

void main() {
    Particle p = begin_particle(gl_VertexID);
    key = depth_key(view, p);
    gl_Position = vec4(0.0);
}
