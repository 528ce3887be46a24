// The top left of the first cell (xy), the texture layer (z) and the number of columns (w).
uniform ivec4 atlas_corner;
// The distance from one cell to the next (xy), and the size of a cell (zw).
uniform ivec4 atlas_cell;
uniform int atlas_max_level;

// Builds an instance without its texture. An invisible particle gets a quad with no area.
SpriteInstance make_quad_instance(ShadedParticle shaded, SpriteQuad quad) {
    float half_size = shaded.visible && quad.fade > 0.0 ? 0.5 : 0.0;
    return SpriteInstance(
        vec4(shaded.position, emitter.sprite.softness), vec4(quad.across * (quad.width * half_size), 0.0),
        vec4(quad.along * (quad.height * half_size), DOT_LAYER), premultiplied_color(shaded) * quad.fade, uvec4(0u));
}

uint cell_corner(int frame) {
    return pack_pair(atlas_corner.xy + ivec2(frame % atlas_corner.w, frame / atlas_corner.w) * atlas_cell.xy);
}

SpriteInstance make_sprite_instance(Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    SpriteInstance sprite = make_quad_instance(shaded, world_quad(view, p, shaded));
    int frames = int(emitter.sprite.frames);
    float exact_frame = frame_of(p, shaded);
    int frame = clamp(int(exact_frame), 0, frames - 1);
    sprite.x_axis.w = exact_frame - float(frame);
    sprite.y_axis.w = float(atlas_corner.z);
    sprite.cells =
        uvec4(cell_corner(frame), cell_corner((frame + 1) % frames), pack_pair(atlas_cell.zw), atlas_max_level);
    return sprite;
}
