#pragma once

namespace mote {

/// Caps the threads of every parallel loop that Mote starts from now on, in the whole process; 0 removes the cap. It
/// covers work that belongs to no system too, such as checking an effect and reading or writing a dump. A system's
/// SystemOptions::threads can lower it further. Throws InputError if `threads` is negative.
void set_thread_limit(int threads);

}  // namespace mote
