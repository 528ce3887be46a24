in vec4 paint;
in float side;
out vec4 light;

void main() { light = paint * dot_profile(side * side); }
