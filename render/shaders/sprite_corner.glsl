// Expands a SpriteInstance into the corners of its quad, and sets the inputs of sprites.frag.

out vec2 uv;  // It runs from 0 to 1 across the cell, from the top left.
out vec3 scene_position;
out float ribbon_fade;
out vec2 ribbon_offset;  // As in ribbons.glsl.
flat out vec4 particle_color;
flat out uvec4 flipbook_cells;  // As in SpriteInstance.
flat out float texture_layer;
flat out float next_frame_weight;
flat out float softness;

// `corner` runs from 0 to 3, in the order of a triangle strip.
void emit_corner(SpriteInstance sprite, ViewUniforms view, int corner) {
    vec2 side = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
    scene_position = sprite.centre.xyz + sprite.x_axis.xyz * side.x + sprite.y_axis.xyz * side.y;
    ribbon_fade = 1.0;
    ribbon_offset = vec2(0.0);
    if (sprite.y_axis.w == RIBBON_LAYER) {
        bool newer = corner < 2;
        vec3 to_edge = newer ? sprite.x_axis.xyz : sprite.y_axis.xyz;
        scene_position = (newer ? sprite.centre.xyz : from_bits(sprite.cells.xyz)) + to_edge * side.x;
        ribbon_offset = vec2(side.x, 1.0) * length(to_edge);
        ribbon_fade = newer ? sprite.centre.w : sprite.x_axis.w;
    }
    uv = vec2(side.x, -side.y) * 0.5 + 0.5;
    particle_color = sprite.color;
    flipbook_cells = sprite.cells;
    texture_layer = sprite.y_axis.w;
    next_frame_weight = sprite.x_axis.w;
    softness = sprite.centre.w;
    float w = 1.0;
    vec3 clip = clip_of(view, scene_position, w);
    gl_Position = vec4(clip, w);
}
