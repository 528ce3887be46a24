// Finds where each particle lies in a picture, so that it can be followed from one frame to the next.
#pragma once

#include <glm/mat3x3.hpp>
#include <mote/renderer.hpp>

#include "plan/plan.hpp"

namespace mote::baking {

/// The part of a picture that one particle covers, and how strongly it shows there.
struct Footprint {
    /// Together these identify the particle for as long as it lives. `emitter` counts through all the systems.
    std::uint32_t emitter = 0;
    std::uint64_t id = 0;
    /// Takes a point (u, v, 1) of the sprite, with u and v from -1 to 1, to homogeneous pixel coordinates. A pixel's
    /// centre has whole coordinates, and y runs down.
    glm::mat3 quad{1};
    /// The pixels that the particle would travel by the next frame if its velocity stayed the same.
    glm::vec2 drift{0};
    float depth = 0;        ///< Footprints with more depth lie behind.
    float weight = 0;       ///< How strongly the particle shows, where its texture is opaque and white.
    float coverage = 0;     ///< The share of what lies behind that it hides there.
    bool textured = false;  ///< It is drawn with its emitter's texture, and not as a soft dot.
    float frame = 0;        ///< The cell of its flipbook.
};

/// The picture in which footprints are found.
struct FootprintView {
    View view;
    int width = 0;
    int height = 0;
    RendererKind renderer = RendererKind::automatic;
    double frame_time = 0;  ///< The seconds from one frame to the next.
};

/// Returns the footprints of the particles that would be drawn now, in order of emitter and id. The systems must all
/// run one effect. Where an emitter has many particles for each pixel, a sample of them stands for the rest.
std::vector<Footprint> find_footprints(std::span<System* const> systems, const FootprintView& picture);

/// Converts homogeneous coordinates to pixels.
inline glm::vec2 to_pixels(const glm::vec3& point) { return glm::vec2(point) / point.z; }

}  // namespace mote::baking
