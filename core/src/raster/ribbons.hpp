// Ribbons as the CPU draws them: polylines in screen space, whose width and alpha vary from joint to joint.
#pragma once

#include "backend_cpu/kernels.hpp"
#include "base/memory.hpp"
#include "raster/bands.hpp"
#include "raster/ribbon_clock.hpp"

namespace mote {

struct Joint {
    float x, y;    ///< In pixels from the picture's top left corner.
    float radius;  ///< Half the ribbon's width, in pixels.
    float alpha;
    float direction_x, direction_y;  ///< The unit direction to the next joint. The last joint repeats the one before.
    std::uint32_t depth_key;         ///< The sort key of the middle of the segment that ends here.
};

/// An unbroken run of one ribbon's joints.
struct ScreenRibbon {
    float y;                        ///< The middle of its vertical extent, in pixels from the top.
    float half_height;              ///< Half of its vertical extent, in pixels.
    std::array<float, 4> color;     ///< Premultiplied RGBA.
    std::span<const Joint> joints;  ///< They lie in the emitter's RibbonHistory.
};

/// A mitre's corner is at most this many radii from its joint.
inline constexpr float max_mitre_ratio = 1.5F;

/// The part of a ribbon that ends at one of its joints.
struct RibbonSegment {
    const ScreenRibbon* ribbon;
    std::uint32_t joint;  ///< It is 1 or more.

    [[nodiscard]] std::uint32_t depth_key() const { return ribbon->joints[joint].depth_key; }
    /// Returns whether the segment may cover any of the rows from `top` up to `end`.
    [[nodiscard]] bool touches_rows(int top, int end) const {
        const Joint& from = ribbon->joints[joint - 1];
        const Joint& to = ribbon->joints[joint];
        const float corner = max_mitre_ratio * std::max(from.radius, to.radius);
        return std::max(from.y, to.y) + corner > static_cast<float>(top) &&
               std::min(from.y, to.y) - corner < static_cast<float>(end);
    }
};

/// One emitter's recorded positions, which last between draws, and the memory for its projected joints.
class RibbonHistory {
public:
    /// Call this once for each draw, to decide whether a recording is due. Throws OutOfMemory.
    void advance(const Simulation& simulation, std::size_t emitter, float since_step);
    /// Copies the slice's positions if a recording is due. Call it for each slice, after advance() and before any slice
    /// is projected.
    void record(const Slice& slice) const;

    [[nodiscard]] const RibbonClock& clock() const { return clock_; }
    /// Returns one coordinate of a recording, as an array indexed by slot.
    [[nodiscard]] float* positions(std::size_t history_index, std::size_t axis) const {
        return memory_.as<float>() + (3 * history_index + axis) * stride_;
    }
    /// Returns the memory for the joints of this slot and the slots after it.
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

/// Writes the slice's visible ribbons to the start of `ribbons`, which grows if necessary, and returns their number.
std::size_t project_ribbons(const Slice& slice, const records::ViewUniforms& view, const RibbonHistory& history,
                            std::vector<ScreenRibbon>& ribbons);
/// Blends the ribbons into the band, in the order given.
void blend_ribbons(const Band& band, std::span<const ScreenRibbon> ribbons);
/// Blends single segments into the band. `order` lists their indices from far to near, each raised by `first_index`.
void blend_segments(const Band& band, const RibbonSegment* segments, std::span<const std::uint32_t> order,
                    std::uint32_t first_index);

}  // namespace mote
