// Projects ribbons to the screen and blends their segments, with SIMD.
#include <cmath>

#include "raster/ribbons.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/ribbon_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/storage.hpp"
#include "raster/blend.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

// One joint of each lane's ribbon, as two rows with four floats to a lane. The first row has x, y, radius and alpha.
// The second has the direction from the previous joint (x and y), the distance from it, and the bits of the
// depth key. The distance is negative if the joint is invisible.
using StagedJoints = float[2][4 * lanes];

// Copies one lane's joints to `next`, and returns the end of what it kept. `at` is four times the lane. A joint that
// coincides with the previous one is skipped, and an invisible joint splits the ribbon. Each run of two or more joints
// is passed to `keep`, and is discarded if that returns false.
template <class Keep>
HWY_INLINE Joint* gather_joints(std::span<const StagedJoints> staged, std::size_t at, Joint* next, const Keep& keep) {
    Joint* first = next;
    const auto finish = [&] { first = next = next - first > 1 && keep(std::span(first, next)) ? next : first; };
    for (const StagedJoints& joint : staged) {
        const float* const point = &joint[0][at];
        const float* const direction = &joint[1][at];
        if (direction[2] < 0) {
            finish();
        } else if (next == first || direction[2] > 1e-3F) {
            if (next != first) {
                next[-1].direction_x = direction[0];
                next[-1].direction_y = direction[1];
            }
            *next++ = {
                point[0], point[1], point[2], point[3], direction[0], direction[1], std::bit_cast<uint>(direction[3])};
        }
    }
    finish();
    return next;
}

// The edge that two segments share at a joint. It bisects their angle, unless the ribbon turns by a right angle or
// more; then each segment has a square end.
struct Mitre {
    HWY_INLINE Mitre(const Joint& own, const Joint& other) : x(own.direction_x), y(own.direction_y) {
        if (const float cosine = x * other.direction_x + y * other.direction_y; cosine > 0) {
            x += other.direction_x;
            y += other.direction_y;
            inverse_projection = 1 / (1 + cosine);
        }
    }

    float x, y;                    // A normal of the edge, not of unit length.
    float inverse_projection = 1;  // 1 / the normal's component along the segment.
};

// The blend_box() shader for the segment between two joints. Its profile across the ribbon is that of a dot.
class SegmentShader {
public:
    HWY_INLINE SegmentShader(const Joint& before, const Joint& from, const Joint& to)
        : from_(from),
          to_(to),
          start_(from, before),
          end_(from, to),
          radius_(std::max(from.radius, to.radius)),
          inverse_length_(1 / std::max((to.x - from.x) * from.direction_x + (to.y - from.y) * from.direction_y, 1e-3F)),
          slope_(from.direction_y / std::copysign(std::max(std::abs(from.direction_x), 1e-3F), from.direction_x)) {}

    // Returns the band's pixels within the bounding box of the segment's four corners.
    [[nodiscard]] HWY_INLINE PixelBox box(const Band& band) const {
        const auto corner = [&](const Mitre& mitre, float component) {
            return std::abs(component) * mitre.inverse_projection * radius_ + margin;
        };
        const float from_x = corner(start_, start_.y);
        const float from_y = corner(start_, start_.x);
        const float to_x = corner(end_, end_.y);
        const float to_y = corner(end_, end_.x);
        return band.box(std::min(from_.x - from_x, to_.x - to_x), std::max(from_.x + from_x, to_.x + to_x),
                        std::min(from_.y - from_y, to_.y - to_y), std::max(from_.y + from_y, to_.y + to_y));
    }

    // Narrows the rows to those that the segment crosses in the vector of pixels that starts at column `left`, unless
    // the segment is nearly vertical.
    HWY_INLINE void narrow_rows(int left, int& top, int& end) const {
        if (const float steepness = std::abs(slope_); steepness < 100) {
            const float centre_y =
                from_.y + (static_cast<float>(left) + 0.5F * vector_pixels - from_.x) * slope_ + 0.5F;
            const float half_height =
                0.5F * (vector_pixels - 1) * steepness + radius_ / std::abs(from_.direction_x) + margin;
            top = std::clamp(static_cast<int>(centre_y - half_height), top, std::max(top, end));
            end = std::min(static_cast<int>(centre_y + half_height), end);
        }
    }

    [[nodiscard]] HWY_INLINE Real shade(const Real& x, const Real& y, int /*channel*/, Real& coverage) const {
        const Real dx = x - from_.x;
        const Real dy = y - from_.y;
        const Mask between =
            dx * start_.x + dy * start_.y >= 0.0F && (x - to_.x) * end_.x + (y - to_.y) * end_.y < 0.0F;
        const Real along = saturate((dx * from_.direction_x + dy * from_.direction_y) * inverse_length_);
        const Real side =
            (dx * from_.direction_y - dy * from_.direction_x) / lerp(Real(from_.radius), Real(to_.radius), along);
        return coverage = select(between, dot_profile(side * side) * lerp(Real(from_.alpha), Real(to_.alpha), along),
                                 Real(0.0F));
    }

private:
    static constexpr float margin = 0.05F;  // In pixels, to allow for rounding errors.

    Joint from_;
    Joint to_;
    Mitre start_;
    Mitre end_;
    float radius_;
    float inverse_length_;
    float slope_;
};

HWY_INLINE void blend_segment(const Band& band, const RibbonSegment& segment) {
    const std::array<float, 4> color = segment.ribbon->color;
    const Joint* const to = &segment.ribbon->joints[segment.joint];
    const SegmentShader shader(to[segment.joint > 1 ? -2 : -1], to[-1], *to);
    blend_box(band, shader.box(band), color, shader);
}

}  // namespace

std::size_t project_ribbons(const Slice& slice, const ViewUniforms& view, const RibbonHistory& history,
                            std::vector<ScreenRibbon>& ribbons) {
    Physics<ALL_FEATURES, ConsecutiveSlots> physics(slice.bindings, {&slice, 0});
    const std::span<const RibbonClock::Snapshot> snapshots = history.clock().snapshots();
    const uint first = slice.slots.first;
    Joint* next = history.joints(first);
    std::size_t count = 0;
    HWY_ALIGN StagedJoints staged[RibbonClock::max_snapshots + 1];
    for (uint slot = first / lanes * lanes; slot < first + slice.slots.count; slot += lanes) {
        physics.storage.first = slot;
        const Uint slots = lane_numbers() + slot;
        const auto head = physics.shade_particle(view, physics.load_particle(slots));
        const Mask head_visible = head.visible && slots - first < Uint(slice.slots.count) && head.alpha > 0.0F;
        if (!any_lane(head_visible)) {
            continue;
        }
        // Project the joints of all the lanes' ribbons, from head to tail.
        auto shaded = head;
        Real3 before = zero3();
        Real depth_before = 0.0F;
        for (std::size_t i = 0; i <= snapshots.size(); ++i) {
            // The first joint is the particle itself.
            const auto snapshot =
                std::bit_cast<decltype(physics)::RibbonSnapshot>(i == 0 ? RibbonClock::Snapshot{} : snapshots[i - 1]);
            Real3 point = head.position;
            if (i != 0) {
                const auto axis = [&](std::size_t index) {
                    return history.positions(static_cast<std::size_t>(std::max(snapshot.history_index, 0.0F)), index) +
                           slot;
                };
                point = physics.ribbon_point(view, head, snapshot,
                                             Real3(load_reals(axis(0)), load_reals(axis(1)), load_reals(axis(2))));
                shaded.visible = physics.has_joint(head, snapshot);
            }
            const auto joint =
                physics.ribbon_joint(view, head, snapshot, shaded.position, point, history.clock().duration());
            shaded.position = joint.position;
            shaded.clip = joint.clip;
            shaded.w = joint.w;
            shaded.size = joint.width;
            const auto splat = physics.splat_of(view, shaded);
            const Real3 here(splat.x, splat.y, 0.0F);
            const Real distance = magnitude(here - before);
            const Real3 direction = (here - before) * (1.0F / max(distance, 1e-9F));
            const Mask joint_visible = splat.visible && max(max(abs(splat.x), abs(splat.y)), splat.diameter) < 1e5F;
            store_quads(staged[i][0], splat.x, splat.y, 0.5F * splat.diameter, joint.fade);
            const Real depth = depth_of(view, joint.position);
            store_quads(staged[i][1], direction.x, direction.y, select(joint_visible, distance, Real(-1.0F)),
                        from_bits(physics.key_of_depth(0.5F * (depth_before + depth))));
            depth_before = depth;
            before = here;
        }
        // Gather each visible lane's joints into ribbons, and keep those that overlap the picture's rows.
        HWY_ALIGN float colors[4 * lanes];
        store_quads(colors, head.color.x * head.alpha, head.color.y * head.alpha, head.color.z * head.alpha,
                    physics.coverage_of(head.alpha));
        for (uint remaining = lane_bits(head_visible); remaining != 0; remaining &= remaining - 1) {
            const std::size_t at = 4 * static_cast<std::size_t>(std::countr_zero(remaining));
            next = gather_joints({staged, snapshots.size() + 1}, at, next, [&](std::span<const Joint> joints) {
                float top = INFINITY;
                float bottom = -INFINITY;
                for (const Joint& joint : joints) {
                    top = std::min(top, joint.y);
                    bottom = std::max(bottom, joint.y);
                }
                const float corner = max_mitre_ratio * std::ranges::max(joints, {}, &Joint::radius).radius;
                grow_to_fit(ribbons, count + 1);
                ribbons[count] = {0.5F * (top + bottom),
                                  0.5F * (bottom - top) + corner,
                                  {colors[at], colors[at + 1], colors[at + 2], colors[at + 3]},
                                  joints};
                const bool kept = bottom + corner > 0 && top - corner < static_cast<float>(view.height);
                count += kept ? 1 : 0;
                return kept;
            });
        }
    }
    return count;
}

void blend_ribbons(const Band& shared_band, std::span<const ScreenRibbon> ribbons) {
    // A local copy cannot alias the pixels, so its fields can stay in registers.
    const Band band = shared_band;
    for (std::size_t i = 0; i < ribbons.size(); ++i) {
        const Joint* const upcoming = ribbons[std::min(i + 4, ribbons.size() - 1)].joints.data();
        hwy::Prefetch(upcoming);
        hwy::Prefetch(&upcoming->x + 16);
        hwy::Prefetch(&upcoming->x + 32);
        for (RibbonSegment segment{&ribbons[i], 1}; segment.joint < ribbons[i].joints.size(); ++segment.joint) {
            if (segment.touches_rows(band.top, band.end)) {
                blend_segment(band, segment);
            }
        }
    }
}

void blend_segments(const Band& shared_band, const RibbonSegment* segments, std::span<const std::uint32_t> order,
                    std::uint32_t first_index) {
    const Band band = shared_band;
    for (const std::uint32_t index : order) {
        blend_segment(band, segments[index - first_index]);
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(project_ribbons);
HWY_EXPORT(blend_ribbons);
HWY_EXPORT(blend_segments);

std::size_t project_ribbons(const Slice& slice, const records::ViewUniforms& view, const RibbonHistory& history,
                            std::vector<ScreenRibbon>& ribbons) {
    return HWY_DYNAMIC_DISPATCH(project_ribbons)(slice, view, history, ribbons);
}

void blend_ribbons(const Band& band, std::span<const ScreenRibbon> ribbons) {
    HWY_DYNAMIC_DISPATCH(blend_ribbons)(band, ribbons);
}

void blend_segments(const Band& band, const RibbonSegment* segments, std::span<const std::uint32_t> order,
                    std::uint32_t first_index) {
    HWY_DYNAMIC_DISPATCH(blend_segments)(band, segments, order, first_index);
}

}  // namespace mote
#endif
