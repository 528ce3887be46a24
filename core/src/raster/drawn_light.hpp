#pragma once

namespace mote {

/// What GL and the canvas have drawn of a picture, in the host's memory. Both images are RGBA, in rows from the bottom.
struct DrawnLight {
    /// The linear light, or null if nothing was drawn.
    float* light = nullptr;
    /// The part of that light which is the colour of surfaces, and not glow, or null if it is not kept.
    float* surface = nullptr;
};

}  // namespace mote
