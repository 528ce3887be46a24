// Outputs a SpriteInstance for transform feedback, so that one draw can take a whole scene's quads in depth order.
flat out uvec4 instance0;
flat out uvec4 instance1;
flat out uvec4 instance2;
flat out uvec4 instance3;
flat out uvec4 instance4;

void capture_instance(SpriteInstance sprite) {
    instance0 = bits_of(sprite.centre);
    instance1 = bits_of(sprite.x_axis);
    instance2 = bits_of(sprite.y_axis);
    instance3 = bits_of(sprite.color);
    instance4 = sprite.cells;
    gl_Position = vec4(0.0);
}
