// A sprite, ready to draw whichever emitter it came from.
struct SpriteInstance {
    vec4 centre;  // and the depth over which it fades into the scene
    vec4 x_axis;  // half its width, and its flipbook frame
    vec4 y_axis;  // half its height, and its texture's layer
    vec4 color;
    vec4 atlas_grid;  // a cell's size in the layer, the columns, and the frames
};
