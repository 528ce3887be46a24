// The first stream's attribute holds the number of a card instead.
uniform samplerBuffer cards;

void main() {
    int at = 5 * int(in0.x);
    Card card = Card(texelFetch(cards, at), texelFetch(cards, at + 1), texelFetch(cards, at + 2),
                     texelFetch(cards, at + 3), texelFetch(cards, at + 4));
    emit_corner(card, load_ViewUniforms(CALL_BLOCK, 0), gl_VertexID);
}
