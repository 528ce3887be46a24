// Measures what one steady-state frame of an effect asks of the CUDA runtime.
#pragma once

#include <mote/mote.hpp>

#include "double/control.hpp"

namespace mote::test {

/// Returns the activity of one step and draw. The effect warms up on the CPU, which is far faster than the test double.
/// The first two frames on the device are discarded, because they allocate.
inline cuda_double::Activity steady_frame(const Effect& effect, const Context& context, int height = 720) {
    System system(effect);
    system.seek(2);
    switch_backend(system, {BackendKind::cuda}, context);
    Renderer renderer({.width = height * 16 / 9, .height = height, .post = PostChain::gl}, context);
    for (int frame = 0; frame < 3; ++frame) {
        cuda_double::activity = {};
        system.step();
        renderer.draw(system);
        cuda_double::finish();
    }
    return cuda_double::activity;
}

/// Sums the counts of the kernels whose names start with `prefix`.
inline ptx::Counts kernel_totals(const cuda_double::Activity& frame, std::string_view prefix) {
    ptx::Counts total;
    for (const auto& [name, counts] : frame.kernels) {
        total += name.starts_with(prefix) ? counts : ptx::Counts{};
    }
    return total;
}

}  // namespace mote::test
