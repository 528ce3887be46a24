// Transform feedback keeps each slot's card, so that one draw can take all emitters in order of depth.
out vec4 card_centre;
out vec4 card_across;
out vec4 card_along;
out vec4 card_paint;
out vec4 card_cells;

void main() {
    Card card = make_card(begin_particle(gl_VertexID));
    card_centre = card.centre;
    card_across = card.across;
    card_along = card.along;
    card_paint = card.paint;
    card_cells = card.cells;
    gl_Position = vec4(0.0);
}
