// Draws unsorted sprites as instanced quads, directly from the simulation's streams.
void main() {
    SpriteInstance sprite = make_sprite_instance(begin_particle(gl_InstanceID));
    emit_corner(sprite, view, gl_VertexID);
}
