// What a steady frame of an effect asks of the device.
#pragma once

#include <mote/mote.hpp>

#include "double/control.hpp"

namespace mote::test {

/// The effect settles on the CPU, which is far faster than the double. The first frames on the device allocate.
inline cuda_double::Activity steady_frame(const Effect& effect, const Context& context, int height = 720) {
    System system(effect);
    system.seek(2);
    switch_backend(system, {BackendKind::cuda}, context);
    Renderer renderer({.width = height * 16 / 9, .height = height, .exact_order = false, .post = PostChain::gl},
                      context);
    for (int frame = 0; frame < 3; ++frame) {
        cuda_double::activity = {};
        system.step();
        renderer.draw(system);
        cuda_double::finish();
    }
    return cuda_double::activity;
}

/// Of the kernels whose names start so.
inline ptx::Counts kernel_totals(const cuda_double::Activity& frame, std::string_view prefix) {
    ptx::Counts total;
    for (const auto& [name, counts] : frame.kernels) {
        total += name.starts_with(prefix) ? counts : ptx::Counts{};
    }
    return total;
}

}  // namespace mote::test
