// A layer is one kind of thing that Mote draws. This file says what a layer must state about itself.
#pragma once

#include <memory>
#include <mote/effect.hpp>
#include <span>

#include "portable/records.hpp"

namespace mote {

class CpuLayer;
class GlLayer;

/// The parts of a frame, in the order that they are drawn.
enum class LayerGroup {
    opaque,     ///< These layers write depth, which the later groups test and fade against.
    surface,    ///< These are transparent, and lie behind all particles.
    particles,  ///< If any of these is blended by alpha, all are drawn from far to near.
};

/// How a layer takes part in a scene's depth order.
enum class Sorting {
    never,
    by_particle,  ///< Each particle is one quad, at the particle's depth.
    by_segment,   ///< Each particle has several quads, at depths of their own.
    /// As `by_particle`, but the layer is meant for millions of particles, and is drawn in slices if it has too many.
    by_particle_or_slice,
};

/// A set of the OUTPUT_ kinds of records.glsl, with a bit for each.
using OutputSet = unsigned;
inline constexpr OutputSet particle_outputs = 1U << records::OUTPUT_LIGHT | 1U << records::OUTPUT_HEIGHT;
inline constexpr OutputSet surface_outputs = 1U << records::OUTPUT_LIGHT | 1U << records::OUTPUT_NORMALS;

/// A layer's needs. plan_frame() decides from these alone who draws the layer, and when.
struct LayerType {
    std::string_view name;
    LayerGroup group = LayerGroup::particles;
    OutputSet outputs = particle_outputs;

    /// A layer of particles says whether it draws an emitter, given the renderer that was chosen for that emitter.
    bool (*draws_emitter)(const Emitter& emitter, RendererKind kind) = nullptr;
    /// Any other layer says whether an effect has something for it to draw.
    bool (*is_in_effect)(const Effect& effect) = nullptr;

    /// A backend can draw the layer with Backend::splat(), which adds light over everything else, in no order.
    bool splatted = false;
    /// A layer of particles that can be sorted implements GlLayer::capture().
    Sorting sorting = Sorting::never;
    /// Says whether the CPU's rasteriser can draw this emitter's part of the layer. Null means that it never can.
    bool (*cpu_can_draw)(const Emitter& emitter) = nullptr;
    /// The CPU's rasteriser tests the layer against the opaque layers' depth.
    bool cpu_tests_depth = false;

    /// These make the state that draws the layer for one system. The second is needed only with `cpu_can_draw`.
    std::unique_ptr<GlLayer> (*make_gl)() = nullptr;
    std::unique_ptr<CpuLayer> (*make_cpu)() = nullptr;
};

/// Returns all the layers. Within a group, they are drawn in this order.
std::span<const LayerType* const> layer_types();

}  // namespace mote
