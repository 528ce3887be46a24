// What the operating system can tell about this computer.
#pragma once

#include <cstddef>
#include <string>

namespace mote {

std::string processor_name();
/// Returns how many more bytes this process can use without swapping or being killed.
std::size_t available_memory();

}  // namespace mote
