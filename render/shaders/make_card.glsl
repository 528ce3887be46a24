uniform vec4 sheet;  // a cell's size in the layer, the columns, and the layer

Card make_card(Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    SpriteQuad quad = world_quad(view, p, shaded);
    float half_size = shaded.visible && quad.fade > 0.0 ? 0.5 : 0.0;
    Card card;
    card.centre = vec4(shaded.position, emitter.sprite.softness);
    card.across = vec4(quad.across * (quad.width * half_size), frame_of(p, shaded));
    card.along = vec4(quad.along * (quad.height * half_size), sheet.w);
    card.paint = paint_of(shaded) * quad.fade;
    card.cells = vec4(sheet.xyz, emitter.sprite.frames);
    return card;
}
