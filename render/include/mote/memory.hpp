// Says how much memory an effect will take, without running it.
#pragma once

#include <mote/renderer.hpp>

namespace mote {

/// The bytes that one system and one Renderer take at their peak, in the host's memory and the GPU's together.
struct MemoryNeeds {
    std::vector<EmitterNeeds> emitters;  ///< As from check_effect(), but with `bytes` for the backend that was given.
    std::int64_t fluid = 0;
    std::int64_t files = 0;    ///< Meshes, pictures, fields and terrain, with their copies for the GPU and for drawing.
    std::int64_t drawing = 0;  ///< What drawing keeps for each particle, such as a ribbon's history or a sort's keys.
    std::int64_t picture = 0;  ///< The buffers of pixels.

    [[nodiscard]] std::int64_t total() const;
};

/// Checks the effect as check_effect() does, and estimates its memory on `backend`, where `automatic` stands for `cpu`.
/// It takes every particle to be in view. It leaves out the program's own code, and any GPU driver's.
MemoryNeeds estimate_memory(const Effect& effect, BackendKind backend, const RendererOptions& options = {});

}  // namespace mote
