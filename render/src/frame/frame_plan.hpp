// Decides who draws each layer of a frame, and in what order. It is the one place where that is decided, for Renderer,
// a host's scene, baking and needs_gl(). It touches neither GL nor any simulation.
#pragma once

#include <mote/renderer.hpp>

#include "layers/layer_type.hpp"

namespace mote {

/// What is asked of a frame.
struct FrameRequest {
    /// A picture is one of Mote's own. In a host's scene, GL draws everything, and there is no post chain.
    enum class Target { picture, host_scene } target = Target::picture;
    enum class Driver { none, software, hardware } driver = Driver::none;
    PostChain post = PostChain::automatic;
    RendererKind renderer = RendererKind::automatic;  ///< As in RendererOptions.
    int output_kind = records::OUTPUT_LIGHT;
};

/// What one system has for one layer.
struct LayerUse {
    // These two depend only on the effect, not on what is alive. Each route keeps its own ribbon history and each post
    // chain its own trails, so the choice between them must use only these fields, or it would lose that history.
    bool in_effect = false;
    bool drawable_on_cpu = false;  ///< The CPU can draw all that the effect has for the layer.

    bool live = false;              ///< There is something to draw now.
    bool blended_by_alpha = false;  ///< Some of that is blended by alpha.
    std::size_t slots = 0;          ///< The number of live slots that it has.
};

/// All that the plan needs to know of one system.
struct SystemSummary {
    std::span<const LayerUse> layers;  ///< One for each layer type.
    bool host_streams = false;         ///< As in Capabilities.
    bool splats = false;               ///< As in Capabilities.
};

enum class Route {
    splat,  ///< The system's backend splats it.
    gl,
    cpu,
};

/// How a GL step's particles are ordered among all the others of the scene. The CPU's canvas sorts all that it draws.
enum class Ordering {
    none,    ///< They are drawn as they are stored, after all that is sorted or sliced.
    sorted,  ///< They are sorted one by one.
    sliced,  ///< They are too many for that, and are drawn a slice of depth at a time between those that are sorted.
};

/// One layer of one system, each given by its index.
struct DrawStep {
    std::size_t system;
    std::size_t layer;
    Route route;
    Ordering ordering = Ordering::none;
    bool operator==(const DrawStep&) const = default;
};

/// The most additive points and splats that a scene sorts. Any more would cost too much time and memory, and are
/// sliced.
inline constexpr std::size_t max_sorted_additive_points = std::size_t{1} << 18U;
/// The same for points that are blended by alpha, whose order among themselves matters.
inline constexpr std::size_t max_sorted_blended_points = std::size_t{1} << 22U;

struct FramePlan {
    /// Each route's steps are in the order that they are drawn. The CPU draws over what GL has drawn, and splats are
    /// added last.
    std::vector<DrawStep> steps;
    std::size_t slices = 0;   ///< The number of slices of depth, or 0 if no step is sliced.
    bool has_opaque = false;  ///< Some step writes depth.
    bool post_on_gl = false;

    [[nodiscard]] bool uses(Route route) const;
};

/// Replaces the plan, reusing its memory. The result depends on nothing but the other arguments. A plan may use GL even
/// if there is no driver, which means that the frame cannot be drawn.
void plan_frame(std::span<const LayerType* const> types, const FrameRequest& request,
                std::span<const SystemSummary> systems, FramePlan& plan);

/// Returns what an effect has for each layer, as if all its emitters were alive. `kinds` is from choose_renderers().
std::vector<LayerUse> layer_uses(std::span<const LayerType* const> types, const Effect& effect,
                                 std::span<const RendererKind> kinds);

}  // namespace mote
