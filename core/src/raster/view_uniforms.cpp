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
        throw InputError("a view's fov must be between 0 and 180 degrees, and its height above 0");
    }
}

// A perspective view reaches from a thousandth of the way to its target to 10,000 times as far. An orthographic
// one reaches that far on both sides of the eye.
records::LensRecord make_lens(const View& view, std::size_t width, std::size_t height, const RenderSettings& settings,
                              float lead) {
    const ViewAxes axes(view);
    const dvec3 eye = to_glm(view.position);
    const double distance = std::max(glm::distance(eye, to_glm(view.target)), 1e-6);
    const double nearest = distance * 1e-3;
    const double farthest = distance * 1e4;
    const bool perspective = view.projection == Projection::perspective;
    records::LensRecord lens{};
    const auto set_row = [&](records::vec3& row, float& shift, const dvec3& gradient, double at_eye) {
        row = narrow(gradient);
        shift = narrow(at_eye - glm::dot(gradient, eye));
    };
    const auto rows = static_cast<double>(height);
    set_row(lens.row_x, lens.shift_x, axes.right * (rows / static_cast<double>(width) / axes.half_height), 0);
    set_row(lens.row_y, lens.shift_y, axes.up / axes.half_height, 0);
    set_row(lens.row_z, lens.shift_z,
            axes.forward * (perspective ? (farthest + nearest) / (farthest - nearest) : 1 / farthest),
            perspective ? -2 * farthest * nearest / (farthest - nearest) : 0);
    set_row(lens.row_w, lens.shift_w, perspective ? axes.forward : dvec3(0), perspective ? 0 : 1);
    lens.right = narrow(axes.right);
    lens.up = narrow(axes.up);
    lens.forward = narrow(axes.forward);
    lens.eye = narrow(eye);
    lens.pixels_per_unit = narrow(rows / 2 / axes.half_height);
    lens.exposure = narrow(settings.exposure);
    lens.lead = lead;
    lens.filtered = settings.filter == Filter::bilinear ? 1 : 0;
    lens.round_from = lens.filtered != 0 ? narrow(std::max(rows / 120, 3.0)) : 1e30F;
    lens.round_to = narrow(std::max(rows / 8, 3.0));
    lens.width = static_cast<std::uint32_t>(width);
    lens.height = static_cast<std::uint32_t>(height);
    return lens;
}

}  // namespace mote
