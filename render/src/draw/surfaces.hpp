#pragma once

#include "draw/stage.hpp"

namespace mote {

/// A system's terrain, which writes depth, and its water. `daylight` says how they are lit.
class Surfaces {
public:
    void draw_terrain(const Stage& stage, const Simulation& simulation, const RenderSettings& daylight);
    void draw_water(const Stage& stage, const Simulation& simulation, const RenderSettings& daylight);

private:
    std::map<std::shared_ptr<const Asset>, gl::Texture> heights_;
    std::optional<gl::Texture> normals_;
    std::vector<std::uint32_t> words_;
};

}  // namespace mote
