// Captures each particle's sprite.
void main() { capture_instance(make_sprite_instance(begin_particle(gl_VertexID))); }
