// Ribbons as the CPU draws them: lines of joints in the picture, with a width.
#pragma once

#include "backend_cpu/kernels.hpp"
#include "base/memory.hpp"
#include "raster/bands.hpp"
#include "raster/ribbon_clock.hpp"

namespace mote {

struct Joint {
    float x, y;  // in pixels from the top left corner
    float radius;
    float alpha;
    float direction_x, direction_y;  // the unit direction to the next joint
};

struct ScreenRibbon {
    float y;
    float half_height;           // up and down
    std::array<float, 4> color;  // premultiplied
    std::span<const Joint> joints;
};

/// What one emitter's ribbons keep between draws.
class RibbonHistory {
public:
    /// Call for each draw. Throws OutOfMemory.
    void advance(const Simulation& simulation, std::size_t emitter, float since_step);
    /// Call for each slice, after that and before any is projected.
    void record(const Slice& slice) const;

    [[nodiscard]] const RibbonClock& clock() const { return clock_; }
    [[nodiscard]] float* positions(std::size_t history_index, std::size_t axis) const {
        return memory_.as<float>() + (3 * history_index + axis) * stride_;
    }
    /// Room for the joints of this slot and those after it.
    [[nodiscard]] Joint* joints(std::size_t slot) const {
        return reinterpret_cast<Joint*>(positions(history_length_, 0)) + slot * (clock_.snapshots().size() + 1);
    }

private:
    RibbonClock clock_;
    PageBuffer memory_;
    std::size_t history_length_ = 0;
    std::size_t stride_ = 0;
    std::optional<std::size_t> due_;
};

/// Fills `ribbons` from its start, growing it if need be, and returns how many can be seen.
std::size_t project_ribbons(const Slice& slice, const records::ViewUniforms& view, const RibbonHistory& history,
                            std::vector<ScreenRibbon>& ribbons);
void blend_ribbons(const Band& band, std::span<const ScreenRibbon> ribbons);

}  // namespace mote
