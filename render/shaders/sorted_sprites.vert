// Draws the captured quads in sorted order. Attribute 0 holds each instance's index, in place of the position stream.
void main() { emit_corner(captured_instance(int(in0.x)), load_ViewUniforms(DRAW_BLOCK, 0), gl_VertexID); }
