// Textures a sprite, blends between flipbook frames, and fades the sprite where it nears the scene's geometry. In a
// sorted draw it also shades dots and ribbons. sprite_corner.glsl describes the inputs.

in float ribbon_fade;
in vec2 ribbon_offset;
flat in vec4 particle_color;
flat in float next_frame_weight;
flat in float softness;
out vec4 frag_color;

// Returns the factor on the particle's colour.
vec4 shape_color() {
#ifdef UNTEXTURED_SHAPES
    if (texture_layer <= DOT_LAYER) {
        vec2 offset = 2.0 * uv - 1.0;
        if (texture_layer == RIBBON_LAYER) {
            offset = vec2(ribbon_offset.x / max(ribbon_offset.y, TINY), 0.0);
        }
        return vec4(dot_profile(dot(offset, offset)) * ribbon_fade);
    }
#endif
    ViewUniforms view = load_ViewUniforms(DRAW_BLOCK, 0);
    vec4 texel = texel_at(flipbook_cells.x);
#ifdef FLIPBOOKS
    texel = mix(texel, texel_at(flipbook_cells.y), next_frame_weight);
#endif
#ifdef SOFT
    texel *= saturate(scene_gap(view) / max(softness, 1e-9));
#endif
    return view.output_kind == OUTPUT_LIGHT ? texel : texel.aaaa;
}

void main() { frag_color = apply_shading(particle_color * shape_color()); }
