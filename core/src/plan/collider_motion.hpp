// Follows a collider through a pass, so that it sweeps to wherever an expression or the host puts it.
#pragma once

#include <bitset>

#include "plan/collider_surfaces.hpp"

namespace mote {

/// Divides a pass into segments. The pass consists of `intervals` equal intervals, and a segment is a run of them.
struct SegmentCuts {
    static constexpr std::size_t max_intervals = 128;

    std::size_t intervals = 1;
    std::bitset<max_intervals> starts;  ///< The intervals at which a segment starts, other than the first segment.

    [[nodiscard]] std::size_t count() const { return starts.count() + 1; }
    /// Returns the fraction of the pass at which an interval starts.
    [[nodiscard]] double fraction(std::size_t interval) const {
        return static_cast<double>(interval) / static_cast<double>(intervals);
    }
};

/// The surfaces of a collider at both ends of a part of a pass.
struct ColliderSpan {
    double from = 0;  ///< A fraction of the pass, as is `to`.
    double to = 1;
    Surfaces first;
    Surfaces last;
};

/// Returns the rotation that takes a surface from one moment to another. Its angle is at most half a turn.
dquat turn_between(const Surface& from, const Surface& to);

class ColliderMotion {
public:
    /// With a `fluid`, the motion is the one that is seen from that fluid's box, as it lies at the end of the pass.
    ColliderMotion(const Plan& plan, std::size_t index, PassInputs& inputs, const Fluid* fluid = nullptr);

    /// Adds the cuts that leave the collider's motion steady within each segment, as far as the intervals allow.
    void add_cuts(SegmentCuts& cuts) const;
    /// Returns the collider's motion between two fractions of the pass. If it jumps there, it is shown as standing
    /// still where it arrives, so that it sweeps nothing.
    [[nodiscard]] ColliderSpan sweep(double from, double to) const;

private:
    [[nodiscard]] ColliderState state_at(const Moment& moment) const;
    [[nodiscard]] Surfaces surfaces_at(double fraction) const;
    [[nodiscard]] ColliderSpan span(double from, double to) const;
    [[nodiscard]] bool is_steady(const ColliderSpan& span) const;
    [[nodiscard]] std::optional<double> find_jump(ColliderSpan span) const;
    void divide(SegmentCuts& cuts, std::size_t first, std::size_t end) const;

    const Plan& plan_;
    const Collider& collider_;
    PassInputs& inputs_;
    const Fluid* fluid_;
    Pose fluid_end_;  // The pose of that fluid's box at the end of the pass.
    ColliderState end_;
    bool linear_ = true;  // It does no more than follow the system along a straight line.
    // Where the last step left the collider, relative to where this pass would start it. A changed parameter opens such
    // a gap, and the collider crosses it during the pass.
    std::optional<ColliderState> gap_;
};

}  // namespace mote
