// Expands a SpriteInstance into the corners of its quad, and sets the inputs of sprites.frag.

out vec2 uv;  // It runs from 0 to 1 across the cell, from the top left.
out vec3 world_position;
flat out vec4 particle_color;
flat out vec4 cell_origins;  // The top left of this frame's cell (xy) and of the next frame's (zw).
flat out vec4 atlas_cell;    // The cell's size (xy), the texture layer (z) and the next frame's weight (w).
flat out float softness;

// Returns the texture coordinates of the top left of a flipbook frame's cell.
vec2 cell_origin(SpriteInstance sprite, float frame) {
    float row = floor((frame + 0.5) / sprite.atlas_grid.z);
    return vec2(frame - row * sprite.atlas_grid.z, row) * sprite.atlas_grid.xy;
}

// `corner` runs from 0 to 3, in the order of a triangle strip.
void emit_corner(SpriteInstance sprite, ViewUniforms view, int corner) {
    vec2 side = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
    vec3 point = sprite.centre.xyz + sprite.x_axis.xyz * side.x + sprite.y_axis.xyz * side.y;
    float frame = min(floor(sprite.x_axis.w), sprite.atlas_grid.w - 1.0);
    uv = vec2(side.x, -side.y) * 0.5 + 0.5;
    world_position = point;
    particle_color = sprite.color;
    cell_origins =
        vec4(cell_origin(sprite, frame), cell_origin(sprite, frame + 1.5 > sprite.atlas_grid.w ? 0.0 : frame + 1.0));
    atlas_cell = vec4(sprite.atlas_grid.xy, sprite.y_axis.w, sprite.x_axis.w - frame);
    softness = sprite.centre.w;
    float w = 1.0;
    vec3 clip = clip_of(view, point, w);
    gl_Position = vec4(clip, w);
}
