out vec2 uv;  // 0 to 1 across the cell, from its top left
out vec3 world_position;
out float view_depth;
flat out vec4 particle_color;
flat out vec4 cell_origins;  // of this frame's cell and the next's
flat out vec4 atlas_cell;    // its size, the layer, and the share of the next frame
flat out float softness;

vec2 cell_origin(SpriteInstance sprite, float frame) {
    float row = floor((frame + 0.5) / sprite.atlas_grid.z);
    return vec2(frame - row * sprite.atlas_grid.z, row) * sprite.atlas_grid.xy;
}

void emit_corner(SpriteInstance sprite, ViewUniforms view, int corner) {
    vec2 side = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
    vec3 point = sprite.centre.xyz + sprite.x_axis.xyz * side.x + sprite.y_axis.xyz * side.y;
    float frame = min(floor(sprite.x_axis.w), sprite.atlas_grid.w - 1.0);
    uv = vec2(side.x, -side.y) * 0.5 + 0.5;
    view_depth = dot(point - view.eye, view.forward);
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
