#include "raster/view_uniforms.hpp"

#include <algorithm>

#include "effect/validate.hpp"
#include "plan/camera.hpp"

namespace mote {

void check_view(const View& view) {
    check_argument("the view's position", view.position);
    check_argument("the view's target", view.target);
    check_argument("the view's up", view.up);
    if (!(view.fov > 0 && view.fov < 180 && view.height > 0 && view.height <= 1e9)) {
        throw InputError("a view's fov must be above 0 and below 180 degrees, and its height above 0 and at most 1e9");
    }
}

// A perspective view's near plane is at 0.001 times the distance to its target, and its far plane at 10,000 times that
// distance. An orthographic view extends to the same far distance both in front of the eye and behind it.
records::ViewUniforms make_view_uniforms(const View& view, std::size_t width, std::size_t height,
                                         const RenderSettings& settings, float since_step) {
    const ViewAxes axes(view);
    const double distance = std::max(glm::distance(to_glm(view.position), to_glm(view.target)), 1e-6);
    const double near_plane = distance * 1e-3;
    const double far_plane = distance * 1e4;
    const bool perspective = view.projection == Projection::perspective;
    // Precision matters most near a perspective view's eye, unless the view is narrow enough to show only far things.
    const dvec3 origin = origin_near(to_glm(perspective && view.fov > 5 ? view.position : view.target));
    const dvec3 eye = to_glm(view.position) - origin;
    records::ViewUniforms uniforms{};
    uniforms.origin = narrow(origin);
    // Sets one row of the view-projection matrix, from its gradient in world space and its value at the eye.
    const auto set_row = [&](records::vec3& row, float& shift, const dvec3& gradient, double at_eye) {
        row = narrow(gradient);
        shift = narrow(at_eye - glm::dot(gradient, eye));
    };
    const auto rows = static_cast<double>(height);
    set_row(uniforms.row_x, uniforms.shift_x, axes.right * (rows / static_cast<double>(width) / axes.half_height), 0);
    set_row(uniforms.row_y, uniforms.shift_y, axes.up / axes.half_height, 0);
    set_row(uniforms.row_z, uniforms.shift_z,
            axes.forward * (perspective ? (far_plane + near_plane) / (far_plane - near_plane) : 1 / far_plane),
            perspective ? -2 * far_plane * near_plane / (far_plane - near_plane) : 0);
    set_row(uniforms.row_w, uniforms.shift_w, perspective ? axes.forward : dvec3(0), perspective ? 0 : 1);
    uniforms.right = narrow(axes.right);
    uniforms.up = narrow(axes.up);
    uniforms.forward = narrow(axes.forward);
    uniforms.eye = narrow(eye);
    uniforms.pixels_per_unit = narrow(rows / 2 / axes.half_height);
    uniforms.exposure = narrow(settings.exposure);
    uniforms.since_step = since_step;
    uniforms.filtered = settings.filter == Filter::bilinear ? 1 : 0;
    uniforms.min_round_diameter = narrow(std::max(rows / 120, 3.0));
    uniforms.max_round_diameter = narrow(std::max(rows / 8, 3.0));
    uniforms.width = static_cast<std::uint32_t>(width);
    uniforms.height = static_cast<std::uint32_t>(height);
    return uniforms;
}

}  // namespace mote
