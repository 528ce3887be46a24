// Turns each dot that is too wide for a GL point into a quad, and drops the others. points.glsl has the other stages.
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

in vec3 dot_position[];
in vec4 dot_color[];
in vec3 dot_footprint[];
in vec4 dot_box[];
out vec3 scene_position;
flat out vec4 particle_color;
flat out vec3 footprint;

void main() {
    vec4 box = dot_box[0];
    if (box.x == box.z) {
        return;
    }
    for (int corner = 0; corner < 4; ++corner) {
        scene_position = dot_position[0];
        particle_color = dot_color[0];
        footprint = dot_footprint[0];
        gl_Position = vec4(corner % 2 == 0 ? box.x : box.z, corner < 2 ? box.y : box.w, gl_in[0].gl_Position.zw);
        EmitVertex();
    }
}
