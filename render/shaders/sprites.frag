// Textures a sprite, blends between flipbook frames, and fades the sprite where it nears the scene's geometry.
// sprite_corner.glsl describes the inputs.

in vec2 uv;
flat in vec4 particle_color;
flat in vec4 cell_origins;
flat in vec4 atlas_cell;
flat in float softness;
uniform sampler2DArray sprite_textures;
out vec4 frag_color;

#ifdef HOST_TEXTURES
uniform sampler2D host0;
uniform sampler2D host1;
uniform sampler2D host2;
uniform sampler2D host3;
#endif

// Returns the offset within the cell, kept half a texel from its edges so that neighbouring cells do not bleed in.
vec2 inset_uv(ivec2 texels) {
    return clamp(uv * atlas_cell.xy, 0.5 / vec2(texels), atlas_cell.xy - 0.5 / vec2(texels));
}

// Samples one of the host's textures, which have straight alpha, and premultiplies the result.
vec4 host_texel(sampler2D host_texture, vec2 origin) {
    vec4 straight = texture(host_texture, origin + inset_uv(textureSize(host_texture, 0)));
    return vec4(straight.rgb, 1.0) * straight.a;
}

// Samples the cell whose top left is at `origin`. Layers -1 to -4 stand for the host's textures.
vec4 texel_at(vec2 origin) {
#ifdef HOST_TEXTURES
    if (atlas_cell.z < 0.0) {
        return atlas_cell.z == -1.0   ? host_texel(host0, origin)
               : atlas_cell.z == -2.0 ? host_texel(host1, origin)
               : atlas_cell.z == -3.0 ? host_texel(host2, origin)
                                      : host_texel(host3, origin);
    }
#endif
    return texture(sprite_textures, vec3(origin + inset_uv(textureSize(sprite_textures, 0).xy), atlas_cell.z));
}

void main() {
    vec4 texel = texel_at(cell_origins.xy);
#ifdef FLIPBOOKS
    texel = mix(texel, texel_at(cell_origins.zw), atlas_cell.w);
#endif
    ViewUniforms view = load_ViewUniforms(DRAW_BLOCK, 0);
    frag_color = particle_color * (view.output_kind == OUTPUT_LIGHT ? texel : texel.aaaa);
#ifdef SOFT
    frag_color *= saturate(scene_gap(view) / max(softness, 1e-9));
#endif
    frag_color = shade(frag_color, world_position);
}
