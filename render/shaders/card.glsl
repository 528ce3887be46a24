// A sprite, ready to draw whichever emitter it came from.
struct Card {
    vec4 centre;  // and the depth over which it fades into the scene
    vec4 across;  // half its width, and its flipbook frame
    vec4 along;   // half its height, and its texture's layer
    vec4 paint;
    vec4 cells;  // a cell's size in the layer, the columns, and the frames
};
