// Turns a camera into the record that every drawing kernel and shader reads.
#pragma once

#include <mote/system.hpp>

#include "portable/records.hpp"

namespace mote {

/// Throws InputError for a view that cannot be drawn from.
void check_view(const View& view);
records::ViewUniforms make_view_uniforms(const View& view, std::size_t width, std::size_t height,
                                         const RenderSettings& settings, float since_step);

}  // namespace mote
