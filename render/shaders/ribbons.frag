in vec4 paint;
in float side;
out vec4 light;

void main() { light = shade(paint * dot_profile(side * side), world); }
