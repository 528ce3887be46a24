flat in vec4 paint;
flat in vec3 spot;
out vec4 light;

void main() {
    vec2 offset = gl_FragCoord.xy - spot.xy;
    vec2 tent = max(1.0 - abs(offset), 0.0);
    light = paint * (spot.z > 0.0 ? dot_profile(dot(offset, offset) * spot.z) : spot.z == 0.0 ? tent.x * tent.y : 1.0);
    light = shade(light / max(light.a, 1.0), world);
}
