// Samples one cell of a sprite's texture, so that no other cell bleeds in at any size.
in vec2 uv;
flat in uvec4 flipbook_cells;
flat in float texture_layer;
uniform sampler2DArray sprite_textures;

// The places at which a cell is sampled in two neighbouring mip levels.
struct CellTaps {
    vec2 fine;  // In texture coordinates, as is `coarse`.
    vec2 coarse;
    float level;  // The finer level.
    float blend;  // The weight of the coarser level.
};

// Returns the place within a cell, kept between the centres of the cell's outermost texels at this level.
vec2 clamp_to_cell(vec2 cell_size, int level) {
    float texel = float(1 << level);
    return clamp(uv * cell_size, vec2(0.5 * texel), (ceil(cell_size / texel) - 0.5) * texel);
}

// The corner and the sizes are in the finest level's texels.
CellTaps cell_taps(vec2 corner, vec2 cell_size, int max_level, ivec2 texture_size) {
    float footprint = max(length(dFdx(uv) * cell_size), length(dFdy(uv) * cell_size));
    float lod = min(log2(max(footprint, 1.0)), float(max_level));
    int level = int(lod);
    return CellTaps((corner + clamp_to_cell(cell_size, level)) / vec2(texture_size),
                    (corner + clamp_to_cell(cell_size, level + 1)) / vec2(texture_size), float(level),
                    lod - float(level));
}

#ifdef HOST_TEXTURES
uniform sampler2D host0;
uniform sampler2D host1;
uniform sampler2D host2;
uniform sampler2D host3;

// Samples one of the host's textures, which have straight alpha, and premultiplies the result. The host makes the mip
// levels, so a flipbook uses only those in which its cells are still whole numbers of texels.
vec4 host_texel(sampler2D host_texture, ivec2 cell) {
    ivec2 texels = textureSize(host_texture, 0);
    ivec2 counts = unpack_pair(flipbook_cells.z);
    vec4 straight;
    if (counts == ivec2(1)) {
        straight = texture(host_texture, clamp_to_cell(vec2(texels), 0) / vec2(texels));
    } else {
        ivec2 corner = (cell * texels + counts - 1) / counts;
        ivec2 size = max((cell + 1) * texels / counts - corner, 1);
        int sizes = size * counts == texels ? size.x | size.y : 1;
        CellTaps taps = cell_taps(vec2(corner), vec2(size), int(log2(float(sizes & -sizes)) + 0.5), texels);
        straight = mix(textureLod(host_texture, taps.fine, taps.level),
                       textureLod(host_texture, taps.coarse, taps.level + 1.0), taps.blend);
    }
    return vec4(straight.rgb, 1.0) * straight.a;
}
#endif

// Samples the cell with this packed corner.
vec4 texel_at(uint packed_corner) {
    ivec2 corner = unpack_pair(packed_corner);
#ifdef HOST_TEXTURES
    if (texture_layer < 0.0) {
        return texture_layer == -1.0   ? host_texel(host0, corner)
               : texture_layer == -2.0 ? host_texel(host1, corner)
               : texture_layer == -3.0 ? host_texel(host2, corner)
                                       : host_texel(host3, corner);
    }
#endif
    CellTaps taps = cell_taps(vec2(corner), vec2(unpack_pair(flipbook_cells.z)), int(flipbook_cells.w),
                              textureSize(sprite_textures, 0).xy);
    vec4 texel = textureLod(sprite_textures, vec3(taps.fine, texture_layer), taps.level);
    if (taps.blend > 0.0) {
        texel = mix(texel, textureLod(sprite_textures, vec3(taps.coarse, texture_layer), taps.level + 1.0), taps.blend);
    }
    return texel;
}
