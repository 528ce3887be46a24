// All that is needed to draw one quad, with no reference to its emitter. sorted_quads.cpp relies on its size. The
// comments describe a sprite; capture_ribbons.vert says what a ribbon's segment keeps in the same fields.
struct SpriteInstance {
    vec4 centre;  // xyz is the world position; w is the depth over which the sprite fades into the scene.
    vec4 x_axis;  // xyz runs from the centre to the right edge; w is the weight of the next flipbook frame.
    vec4 y_axis;  // xyz runs from the centre to the top edge; w is the layer of the texture array.
    vec4 color;   // The colour is premultiplied.
    // x and y are the corners of this frame's cell and the next's, z is a cell's size, and w is the coarsest mip level.
    // The first three are pairs of 16-bit numbers. They count texels, except that in a host's texture they count cells,
    // and z is the size of the whole grid.
    uvec4 cells;
};

// Layers -1 to -4 stand for the host's textures, and these two for shapes that have no texture.
const float DOT_LAYER = -5.0;
const float RIBBON_LAYER = -6.0;

uint pack_pair(ivec2 pair) { return uint(pair.x) | uint(pair.y) << 16u; }
ivec2 unpack_pair(uint word) { return ivec2(word & 0xffffu, word >> 16u); }
