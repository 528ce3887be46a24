// Soft tone mapping compresses glow, and leaves the colours of surfaces such as smoke as they are. The sum of the two
// does not say which is which, so a picture that can have both keeps the surface colour in a second image.
#pragma once

#include <mote/system.hpp>
#include <span>

namespace mote {

/// Returns whether these systems can have both glow and surfaces in a picture that is tone-mapped with these settings.
/// In a picture with trails, the answer changes only when an effect does.
bool needs_surface_color(std::span<System* const> systems, const RenderSettings& settings);

}  // namespace mote
