#pragma once

#include <mote/particles.hpp>
#include <string_view>

namespace mote {

/// From the bytes of an NPY file. Throws InputError.
Particles parse_particles(std::string_view bytes);

}  // namespace mote
