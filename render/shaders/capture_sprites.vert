// Outputs each slot's SpriteInstance for transform feedback, so that one draw can take all emitters' sprites in depth
// order.
out vec4 sprite_centre;
out vec4 sprite_x_axis;
out vec4 sprite_y_axis;
out vec4 sprite_color;
out vec4 sprite_atlas_grid;

void main() {
    SpriteInstance sprite = make_sprite_instance(begin_particle(gl_VertexID));
    sprite_centre = sprite.centre;
    sprite_x_axis = sprite.x_axis;
    sprite_y_axis = sprite.y_axis;
    sprite_color = sprite.color;
    sprite_atlas_grid = sprite.atlas_grid;
    gl_Position = vec4(0.0);
}
