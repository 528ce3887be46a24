out vec2 within;  // 0 to 1 across the cell, from its top left
out vec3 world;
out float depth;
flat out vec4 paint;
flat out vec4 corners;  // of this frame's cell and the next's
flat out vec4 cell;     // its size, the layer, and the share of the next frame
flat out float softness;

vec2 cell_corner(Card card, float frame) {
    float row = floor((frame + 0.5) / card.cells.z);
    return vec2(frame - row * card.cells.z, row) * card.cells.xy;
}

void emit_corner(Card card, ViewUniforms view, int corner) {
    vec2 side = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
    vec3 point = card.centre.xyz + card.across.xyz * side.x + card.along.xyz * side.y;
    float frame = min(floor(card.across.w), card.cells.w - 1.0);
    within = vec2(side.x, -side.y) * 0.5 + 0.5;
    depth = dot(point - view.eye, view.forward);
    world = point;
    paint = card.paint;
    corners = vec4(cell_corner(card, frame), cell_corner(card, frame + 1.5 > card.cells.w ? 0.0 : frame + 1.0));
    cell = vec4(card.cells.xy, card.along.w, card.across.w - frame);
    softness = card.centre.w;
    float w = 1.0;
    vec3 clip = clip_of(view, point, w);
    gl_Position = vec4(clip, w);
}
