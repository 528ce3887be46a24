// Outputs each captured quad's index and its key for sorting by depth.
flat out uvec2 order_entry;

void main() {
    view = load_ViewUniforms(DRAW_BLOCK, 0);
    SpriteInstance sprite = captured_instance(gl_VertexID);
    float depth = depth_of(view, sprite.centre.xyz);
    if (sprite.y_axis.w == RIBBON_LAYER) {
        depth = 0.5 * (depth + depth_of(view, from_bits(sprite.cells.xyz)));
    }
    order_entry = uvec2(gl_VertexID, key_of_depth(depth));
    gl_Position = vec4(0.0);
}
