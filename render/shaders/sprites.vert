// Instanced quads, straight from the simulation's streams.
void main() {
    Card card = make_card(begin_particle(gl_InstanceID));
    emit_corner(card, view, gl_VertexID);
}
