// Draws the sprites that capture_sprites.vert stored, in sorted order. Attribute 0 holds each instance's index in
// `sprite_instances`, in place of the position stream.
uniform samplerBuffer sprite_instances;

void main() {
    int at = 5 * int(in0.x);
    SpriteInstance sprite = SpriteInstance(texelFetch(sprite_instances, at), texelFetch(sprite_instances, at + 1),
                                           texelFetch(sprite_instances, at + 2), texelFetch(sprite_instances, at + 3),
                                           texelFetch(sprite_instances, at + 4));
    emit_corner(sprite, load_ViewUniforms(DRAW_BLOCK, 0), gl_VertexID);
}
