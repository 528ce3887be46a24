in vec2 within;
in float depth;
flat in vec4 paint;
flat in vec4 corners;
flat in vec4 cell;
flat in float softness;
uniform sampler2DArray sheets;
uniform sampler2D scene_depth;
out vec4 light;

// Undoes the projection along the view's axis.
float scene_distance() {
    LensRecord lens = load_LensRecord(CALL_BLOCK, 0);
    float z = texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x * 2.0 - 1.0;
    return (dot(lens.row_z, lens.eye) + lens.shift_z - z * (dot(lens.row_w, lens.eye) + lens.shift_w)) /
           (z * dot(lens.row_w, lens.forward) - dot(lens.row_z, lens.forward));
}

void main() {
    // Half a texel in from the cell's edge, so that its neighbours do not bleed.
    vec2 margin = 0.5 / vec2(textureSize(sheets, 0).xy);
    vec2 at = clamp(within * cell.xy, margin, cell.xy - margin);
    vec4 texel = texture(sheets, vec3(corners.xy + at, cell.z));
#ifdef FLIPBOOKS
    texel = mix(texel, texture(sheets, vec3(corners.zw + at, cell.z)), cell.w);
#endif
    light = paint * texel;
#ifdef SOFT
    light *= saturate((scene_distance() - depth) / max(softness, 1e-9));
#endif
}
