// One cell's size in texture coordinates (xy), the number of columns (z) and the texture layer (w).
uniform vec4 atlas;

// Builds a particle's sprite. An invisible particle gets a quad with no area.
SpriteInstance make_sprite_instance(Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    SpriteQuad quad = world_quad(view, p, shaded);
    float half_size = shaded.visible && quad.fade > 0.0 ? 0.5 : 0.0;
    SpriteInstance sprite;
    sprite.centre = vec4(shaded.position, emitter.sprite.softness);
    sprite.x_axis = vec4(quad.across * (quad.width * half_size), frame_of(p, shaded));
    sprite.y_axis = vec4(quad.along * (quad.height * half_size), atlas.w);
    sprite.color = premultiplied_color(shaded) * quad.fade;
    sprite.atlas_grid = vec4(atlas.xyz, emitter.sprite.frames);
    return sprite;
}
