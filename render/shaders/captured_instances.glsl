// Reads the quads that capture_instance.glsl has stored.
uniform usamplerBuffer sprite_instances;

SpriteInstance captured_instance(int index) {
    int at = 5 * index;
    return SpriteInstance(from_bits(texelFetch(sprite_instances, at)), from_bits(texelFetch(sprite_instances, at + 1)),
                          from_bits(texelFetch(sprite_instances, at + 2)),
                          from_bits(texelFetch(sprite_instances, at + 3)), texelFetch(sprite_instances, at + 4));
}
