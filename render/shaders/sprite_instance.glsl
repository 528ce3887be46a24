// All that is needed to draw one sprite, with no reference to its emitter. sprites.cpp relies on its size.
struct SpriteInstance {
    vec4 centre;      // xyz is the world position; w is the depth over which the sprite fades into the scene.
    vec4 x_axis;      // xyz runs from the centre to the right edge; w is the flipbook frame, with a fraction.
    vec4 y_axis;      // xyz runs from the centre to the top edge; w is the layer of the texture array.
    vec4 color;       // The colour is premultiplied.
    vec4 atlas_grid;  // xy is one cell's size in texture coordinates; z and w count the columns and the frames.
};
