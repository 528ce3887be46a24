uniform vec4 sheet;  // a cell's size in the layer, the columns, and the layer

Card make_card(Particle p) {
    ShadedParticle shaded = shade_particle(view, p);
    vec3 across = view.right;
    vec3 along = view.up;
    float width = shaded.size;
    float height = shaded.size;
    float share = 1.0;
    if (emitter.sprite.align == ALIGN_VELOCITY) {
        // At rest, or heading straight for the eye, it stands upright.
        vec3 facing = towards_eye(shaded.position);
        vec3 seen = p.velocity - facing * dot(p.velocity, facing);
        along = unit_or(seen, view.up);
        across = cross(along, facing);
        height += length(seen) * emitter.sprite.stretch;
    } else {
        if (emitter.sprite.align == ALIGN_FIXED) {
            across = unit_or(cross(up3(), emitter.sprite.normal), vec3(1.0, 0.0, 0.0));
            along = cross(emitter.sprite.normal, across);
        }
        float turns = angle_of(p, shaded.life, shaded.age) / 360.0;
        vec3 turned = across * cos_turns(turns) + along * sin_turns(turns);
        along = along * cos_turns(turns) - across * sin_turns(turns);
        across = turned;
    }
    share *= widen(width, shaded.w);
    share *= widen(height, shaded.w);
    float half_size = shaded.visible && share > 0.0 ? 0.5 : 0.0;
    Card card;
    card.centre = vec4(shaded.position, emitter.sprite.softness);
    card.across = vec4(across * (width * half_size), frame_of(p, shaded));
    card.along = vec4(along * (height * half_size), sheet.w);
    card.paint = paint_of(shaded) * share;
    card.cells = vec4(sheet.xyz, emitter.sprite.frames);
    return card;
}
