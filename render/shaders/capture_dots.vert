// Captures a point or a splat as a round dot, as the CPU's canvas draws it.
uniform bool always_adds;  // The dot hides nothing, even if its emitter blends by alpha.

void main() {
    Particle p = begin_particle(gl_VertexID);
    ShadedParticle shaded = shade_particle(view, p);
    SpriteInstance sprite = make_quad_instance(shaded, upright_quad(world_space(view, shaded)));
    sprite.color.a = always_adds ? 0.0 : sprite.color.a;
    capture_instance(sprite);
}
