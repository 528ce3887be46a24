// Packs the colliders' surfaces, with their motion through each segment of a pass.
#include <algorithm>

#include "base/limits.hpp"
#include "device/pass.hpp"
#include "plan/collider_motion.hpp"
#include "plan/force_set.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

static_assert(FORCES_AT + limits::force_terms * FORCE_WORDS + limits::collider_surfaces * COLLIDER_WORDS +
                      limits::uniforms + word_count<FluidRecord> <=
                  max_block_words,
              "the largest force set must fit in a block");

// Returns the record of a surface that goes steadily from `first` to `last` in `seconds`.
ColliderRecord surface_record(const Collider& collider, const Surface& first, const Surface& last, double seconds,
                              const dvec3& origin) {
    dvec3 position = last.pose.position - origin;
    // A plane that does not turn is the same through any of its points, so take one that floats hold well.
    if (last.type == COLLIDER_PLANE && is_far(position) && first.extent == last.extent &&
        first.pose.rotation == last.pose.rotation) {
        position = last.extent * glm::dot(last.extent, position);
    }
    const dvec3 move = last.pose.position - first.pose.position;
    const dvec3 growth = last.type == COLLIDER_PLANE ? dvec3(0) : last.extent - first.extent;
    const dvec3 magnitudes = glm::abs(position) + glm::abs(last.extent) + glm::abs(move) + glm::abs(growth);
    ColliderRecord record{};
    record.type = last.type;
    record.restitution = collider.kill ? -1 : narrow(collider.restitution);
    record.friction = narrow(collider.friction);
    record.coordinate_scale = narrow(magnitudes.x + magnitudes.y + magnitudes.z);
    record.position = narrow(position);
    record.extent = narrow(last.extent);
    record.rotation = narrow(last.pose.rotation);
    if (seconds > 0 && first != last) {
        const dquat turn = turn_between(first, last);
        record.velocity = narrow(move / seconds);
        record.growth = narrow(growth / seconds);
        record.spin = narrow(dvec3(turn.x, turn.y, turn.z) * (2 / (std::max(turn.w, 1e-4) * seconds)));
    }
    return record;
}

std::uint32_t* pack_span(const Plan& plan, std::size_t index, const ColliderSpan& span, const PassInputs& inputs,
                         std::uint32_t* words) {
    const double seconds = (span.to - span.from) * plan.time.seconds(inputs.ticks);
    for (std::size_t i = 0; i < span.last.count; ++i, words += COLLIDER_WORDS) {
        ColliderRecord record = surface_record(plan.effect.colliders[index], span.first.list.at(i),
                                               span.last.list.at(i), seconds, inputs.origin);
        if (record.type == COLLIDER_TERRAIN) {
            const PlacedAsset& heights = plan.colliders[index].heights;
            record.top = heights.asset->max_sample * record.extent.y;
            record.grid = grid_record(heights);
        }
        put_record(words, record);
    }
    return words;
}

bool is_zero(const vec3& v) { return v.x == 0 && v.y == 0 && v.z == 0; }

}  // namespace

void add_collider_needs(const Collider& collider, ForceSetNeeds& needs) {
    const auto* box = std::get_if<BoxCollider>(&collider.type);
    const std::size_t walls = box != nullptr && box->keep == Keep::in               ? 6
                              : std::holds_alternative<ViewCollider>(collider.type) ? 4
                                                                                    : 0;
    needs.surfaces += std::max<std::size_t>(walls, 1);
    needs.features |=
        HAS_COLLIDERS | (walls != 0 || std::holds_alternative<PlaneCollider>(collider.type) ? 0 : HAS_SOLID_COLLIDERS);
}

std::uint32_t* pack_obstacle(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* words) {
    return pack_span(plan, index, ColliderMotion(plan, index, inputs, &*plan.effect.fluid).sweep(0, 1), inputs, words);
}

PackedForceSet pack_colliders(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs,
                              PassInputs& inputs, std::vector<std::uint32_t>& table, std::size_t at) {
    const std::size_t segment_words = SEGMENT_COLLIDERS_AT + needs.surfaces * COLLIDER_WORDS;
    const std::size_t segments_at = needs.words();
    SegmentCuts cuts;
    cuts.intervals = std::min(1 + (max_block_words - segments_at) / segment_words, SegmentCuts::max_intervals);
    for (const std::size_t index : force_set.colliders) {
        ColliderMotion(plan, index, inputs).add_cuts(cuts);
    }
    PackedForceSet packed{at, segments_at + (cuts.count() - 1) * segment_words};
    // The block has room for only the last segment, so a longer copy of it goes at the end of the table.
    if (cuts.count() > 1) {
        packed.at = aligned_for_block(table.size());
        table.resize(packed.at + packed.words);
        std::copy_n(&table[at], segments_at, &table[packed.at]);
    }
    std::uint32_t* const block = &table[packed.at];
    auto& header = writable_record_at<ForceSet>(block);
    header.segment_count = static_cast<int>(cuts.count());
    header.segments_at = static_cast<int>(segments_at);

    std::size_t surface_at = 0;
    for (const std::size_t index : force_set.colliders) {
        const ColliderMotion motion(plan, index, inputs);
        std::uint32_t* segment = block + segments_at;
        double from = 0;
        for (std::size_t cut = 1; cut < cuts.intervals && cuts.starts.any(); ++cut) {
            if (cuts.starts[cut]) {
                const double to = cuts.fraction(cut);
                put_record(segment, SegmentRecord{narrow((1 - to) * plan.time.seconds(inputs.ticks))});
                pack_span(plan, index, motion.sweep(from, to), inputs, segment + SEGMENT_COLLIDERS_AT + surface_at);
                segment += segment_words;
                from = to;
            }
        }
        const ColliderSpan last = motion.sweep(from, 1);
        pack_span(plan, index, last, inputs, block + needs.colliders_at() + surface_at);
        surface_at += last.last.count * COLLIDER_WORDS;
    }

    packed.moves = packed.changes = cuts.count() > 1;
    for (std::size_t i = 0; i < needs.surfaces; ++i) {
        const auto& record = record_at<ColliderRecord>(block + needs.colliders_at() + i * COLLIDER_WORDS);
        packed.changes = packed.changes || !is_zero(record.spin) || !is_zero(record.growth) ||
                         (plan.effect.planar && record.velocity.z != 0);
        packed.moves = packed.moves || packed.changes || !is_zero(record.velocity);
    }
    header.colliders_move = packed.moves ? 1 : 0;
    return packed;
}

}  // namespace mote
