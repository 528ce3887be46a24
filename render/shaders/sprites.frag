in vec2 within;
in float depth;
flat in vec4 paint;
flat in vec4 corners;
flat in vec4 cell;
flat in float softness;
uniform sampler2DArray sheets;
out vec4 light;

#ifdef HOST_TEXTURES
uniform sampler2D host0;
uniform sampler2D host1;
uniform sampler2D host2;
uniform sampler2D host3;
#endif

// Half a texel in from the cell's edge, so that its neighbours do not bleed.
vec2 inset(ivec2 texels) { return clamp(within * cell.xy, 0.5 / vec2(texels), cell.xy - 0.5 / vec2(texels)); }

vec4 host_texel(sampler2D picture, vec2 corner) {
    vec4 straight = texture(picture, corner + inset(textureSize(picture, 0)));
    return vec4(straight.rgb, 1.0) * straight.a;
}

// Negative layers are the host's textures.
vec4 texel_at(vec2 corner) {
#ifdef HOST_TEXTURES
    if (cell.z < 0.0) {
        return cell.z == -1.0   ? host_texel(host0, corner)
               : cell.z == -2.0 ? host_texel(host1, corner)
               : cell.z == -3.0 ? host_texel(host2, corner)
                                : host_texel(host3, corner);
    }
#endif
    return texture(sheets, vec3(corner + inset(textureSize(sheets, 0).xy), cell.z));
}

void main() {
    vec4 texel = texel_at(corners.xy);
#ifdef FLIPBOOKS
    texel = mix(texel, texel_at(corners.zw), cell.w);
#endif
    ViewUniforms view = load_ViewUniforms(CALL_BLOCK, 0);
    light = paint * (view.output_kind == OUTPUT_LIGHT ? texel : texel.aaaa);
#ifdef SOFT
    light *= saturate((scene_distance(view) - depth) / max(softness, 1e-9));
#endif
    light = shade(light, world);
}
