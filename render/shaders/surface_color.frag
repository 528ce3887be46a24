// The code that follows every layer's fragment shader, whose main() has been renamed. A fragment's light up to its
// alpha is the colour of a surface, and the rest is glow. A picture that has both blends the surface colour into a
// second buffer, so that tone mapping can tell them apart.
#undef main
out vec4 frag_surface;

void main() {
    mote_layer_main();
    frag_surface = min(frag_color, frag_color.a);
}
