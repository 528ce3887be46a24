// Works out how far each pixel of a frame travels by the next frame.
//
// Each particle is found in both frames. A pixel of its sprite travels to where the same point of the sprite is in the
// second, which takes in its path, growth, spin and perspective. Overlapping particles are averaged by how strongly
// each shows.
#pragma once

#include "bake/footprints.hpp"
#include "bake/raster.hpp"
#include "base/workers.hpp"

namespace mote::baking {

class MotionTracker {
public:
    /// `plan` must outlive the tracker. The picture has a `margin` of pixels on every side if it is a tile, and the
    /// margin is wrapped around to the opposite side.
    MotionTracker(const Plan& plan, const FootprintView& picture, int margin, int threads);

    /// Looks at the systems, one frame after the last call. Returns the motion of that last frame, as Frame::motion
    /// holds it.
    Raster track(std::span<System* const> systems);

private:
    // A footprint, and its quad in the next frame.
    struct Move {
        const Footprint* from;
        glm::mat3 to;
    };

    [[nodiscard]] const Emitter& emitter_of(const Footprint& footprint) const;
    [[nodiscard]] std::vector<Move> match(const std::vector<Footprint>& next, std::vector<Footprint>& newborn) const;
    void draw(const Move& move, float share, float strength, bool hides, const glm::ivec2& rows, Raster& sum) const;
    void draw_path(const Move& move, float strength, const glm::ivec2& rows, Raster& sum) const;

    const Plan& plan_;
    FootprintView picture_;
    int margin_;
    Workers workers_;
    std::vector<Footprint> footprints_;
    Raster wake_;  // The motion that trails and ribbons have kept from earlier frames.
};

}  // namespace mote::baking
