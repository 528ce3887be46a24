// Reads particles from memory. The functions for files are declared in <mote/particles.hpp>.
#pragma once

#include <mote/particles.hpp>
#include <string_view>

namespace mote {

/// Parses the bytes of an NPY file as load_particles() does. Throws InputError.
Particles parse_particles(std::string_view bytes);

}  // namespace mote
