// Turns a camera into the record that every drawing kernel and shader reads.
#pragma once

#include <mote/system.hpp>

#include "portable/records.hpp"

namespace mote {

/// Throws InputError if the view's position, target, up, fov or height is out of range.
void check_view(const View& view);
/// `width` and `height` are the picture's, in pixels. `since_step` is the time in seconds from the last step to the
/// picture.
records::ViewUniforms make_view_uniforms(const View& view, std::size_t width, std::size_t height,
                                         const RenderSettings& settings, float since_step);

}  // namespace mote
