// Tests plan_frame(), which needs no GL context and no simulation.
#include "frame/frame_plan.hpp"

#include <fmt/ranges.h>

#include <list>

#include "support/support.hpp"

namespace mote::test {
namespace {

using Driver = FrameRequest::Driver;

const std::string splats = "[[emitter]]\ncount = 1\n";
const std::string points = splats + "renderer = 'points'\n";
const std::string smoke = splats + "blend = 'alpha'\n";
const std::string glow = splats + "renderer = 'sprites'\n";
const std::string flat_sprites = splats + "sprite.align = 'fixed'\n";
const std::string ribbons = splats + "renderer = 'none'\nribbon.duration = 1\n";
const std::string terrain = "[[collider]]\ntype = 'terrain'\n";
const std::string water = "[fluid]\nsize = [1, 1, 0]\nsurface.enabled = true\n";

class FramePlanTest : public ::testing::Test {
protected:
    /// Describes a system of this effect, with all its emitters alive.
    SystemSummary on(BackendKind backend, const std::string& toml) {
        const Effect effect = parse_effect(toml);
        uses.push_back(layer_uses(types, effect, choose_renderers(effect, request.renderer)));
        return {uses.back(), backend == BackendKind::cpu, backend != BackendKind::gl};
    }
    SystemSummary cpu(const std::string& toml) { return on(BackendKind::cpu, toml); }
    SystemSummary cuda(const std::string& toml) { return on(BackendKind::cuda, toml); }
    SystemSummary gl(const std::string& toml) { return on(BackendKind::gl, toml); }

    /// Plans the frame, and lists its steps as "<system> <layer> <route>".
    std::string steps(const std::vector<SystemSummary>& systems) {
        plan_frame(types, request, systems, plan);
        std::vector<std::string> texts;
        for (const DrawStep& step : plan.steps) {
            const char* route = step.route == Route::gl ? "gl" : step.route == Route::cpu ? "cpu" : "splat";
            texts.push_back(fmt::format("{} {} {}", step.system, types[step.layer]->name, route));
        }
        return fmt::format("{}", fmt::join(texts, ", "));
    }

    /// Plans the frame, and lists how each of its steps is ordered.
    std::vector<Ordering> orderings(const std::vector<SystemSummary>& systems) {
        steps(systems);
        std::vector<Ordering> all;
        std::ranges::transform(plan.steps, std::back_inserter(all), &DrawStep::ordering);
        return all;
    }

    bool post_on_gl(const std::vector<SystemSummary>& systems) {
        steps(systems);
        return plan.post_on_gl;
    }

    std::vector<const LayerType*> types{layer_types().begin(), layer_types().end()};
    FrameRequest request{.driver = Driver::hardware};
    FramePlan plan;
    std::list<std::vector<LayerUse>> uses;
};

TEST_F(FramePlanTest, BackendsSplatWhereTheyCan) {
    EXPECT_EQ(steps({cpu(splats)}), "0 splats splat");
    EXPECT_EQ(steps({cuda(splats)}), "0 splats splat");
    EXPECT_EQ(steps({gl(splats)}), "0 splats gl");
    EXPECT_EQ(steps({cpu(splats), cpu(splats)}), "0 splats splat, 1 splats splat");
    EXPECT_EQ(steps({cuda(splats), cpu(splats)}), "0 splats gl, 1 splats gl");
}

TEST_F(FramePlanTest, SplatsThatSomethingShouldHideAreDrawnWithTheSprites) {
    EXPECT_EQ(steps({cpu(splats + terrain)}), "0 terrain gl, 0 splats gl");
    EXPECT_TRUE(plan.has_opaque);
    EXPECT_EQ(steps({cpu(splats), cpu(smoke)}), "0 splats gl, 1 sprites gl");
    EXPECT_FALSE(plan.has_opaque);
    EXPECT_EQ(steps({cpu(splats), cpu(glow)}), "0 splats splat, 1 sprites gl");
    EXPECT_EQ(steps({cpu(splats + water)}), "0 water gl, 0 splats splat");
}

TEST_F(FramePlanTest, WithoutAGpuTheCpuDrawsAllParticlesOrNone) {
    for (const Driver driver : {Driver::none, Driver::software}) {
        request.driver = driver;
        EXPECT_EQ(steps({cpu(smoke + ribbons)}), "0 ribbons cpu, 0 sprites cpu");
        EXPECT_EQ(steps({cpu(smoke + terrain), cpu(splats)}), "0 terrain gl, 0 sprites cpu, 1 splats cpu");
        EXPECT_EQ(steps({cpu(smoke), cpu(points)}), "0 sprites gl, 1 points gl");
        EXPECT_EQ(steps({cpu(smoke + flat_sprites)}), "0 sprites gl");
        EXPECT_EQ(steps({cpu(smoke + ribbons + terrain)}), "0 terrain gl, 0 ribbons gl, 0 sprites gl");
        EXPECT_EQ(steps({cpu(smoke), cuda(smoke)}), "0 sprites gl, 1 sprites gl");
    }
    request.post = PostChain::gl;
    EXPECT_EQ(steps({cpu(smoke)}), "0 sprites gl");
}

TEST_F(FramePlanTest, WhatIsAliveChangesNeitherWhoDrawsRibbonsNorThePostChain) {
    const SystemSummary system = cpu(ribbons + points);
    for (std::size_t layer = 0; layer < types.size(); ++layer) {
        uses.back()[layer].live = types[layer]->name == "ribbons";
    }
    request.driver = Driver::software;
    EXPECT_EQ(steps({system}), "0 ribbons gl");
    std::ranges::for_each(uses.back(), [](LayerUse& use) { use.live = false; });
    request.driver = Driver::hardware;
    EXPECT_EQ(steps({system}), "");
    EXPECT_TRUE(plan.post_on_gl);
}

TEST_F(FramePlanTest, ThePostChainStaysWhereTheLightIs) {
    EXPECT_FALSE(post_on_gl({cpu(splats)}));
    EXPECT_TRUE(post_on_gl({cpu(smoke)}));
    EXPECT_TRUE(post_on_gl({cuda(splats)}));
    request.post = PostChain::cpu;
    EXPECT_FALSE(post_on_gl({cuda(splats)}));
    request = {.driver = Driver::software};
    EXPECT_FALSE(post_on_gl({gl(points)}));
    request.post = PostChain::gl;
    EXPECT_TRUE(post_on_gl({cpu(splats)}));
}

TEST_F(FramePlanTest, AllParticlesAreSortedIfAnyHidesOthers) {
    using enum Ordering;
    EXPECT_EQ(orderings({gl(glow + ribbons), gl(points)}), (std::vector{none, none, none}));
    EXPECT_EQ(orderings({gl(smoke + ribbons), gl(points + splats)}), (std::vector{sorted, sorted, sorted, sorted}));
    EXPECT_EQ(orderings({cpu(splats), cpu(ribbons + "blend = 'alpha'")}), (std::vector{sorted, sorted}));
    EXPECT_EQ(plan.slices, 0);
    // An effect that asks for splats has them over all its other particles, as on the backends that splat.
    EXPECT_EQ(orderings({gl(smoke + splats + "renderer = 'splat'")}), (std::vector{sorted, none}));
}

TEST_F(FramePlanTest, PointsThatAreTooManyToSortAreSliced) {
    using enum Ordering;
    const auto crowd = [&](const std::string& toml, std::size_t slots) {
        const SystemSummary system = gl(toml);
        std::ranges::for_each(uses.back(), [&](LayerUse& use) { use.slots = slots; });
        return system;
    };
    EXPECT_EQ(orderings({gl(smoke), crowd(splats, 200'000), crowd(points, 200'000)}),
              (std::vector{sorted, sorted, sliced}));
    EXPECT_EQ(plan.slices, 16);
    EXPECT_EQ(orderings({crowd(smoke, 5'000'000), crowd(points, 30'000'000)}), (std::vector{sorted, sliced}));
    EXPECT_EQ(plan.slices, 2);
    EXPECT_EQ(orderings({crowd(points + "blend = 'alpha'", 1'000'000)}), std::vector{sorted});
}

TEST_F(FramePlanTest, AHostsSceneIsAllGlInTheHostsOrder) {
    request = {.target = FrameRequest::Target::host_scene};
    EXPECT_EQ(steps({cpu(splats), cpu(smoke + water), cpu(terrain)}),
              "2 terrain gl, 1 water gl, 0 splats gl, 1 sprites gl");
    EXPECT_FALSE(plan.post_on_gl);
    EXPECT_EQ(steps({cpu(splats)}), "0 splats gl");
}

TEST_F(FramePlanTest, ALayerIsLeftOutOfOutputsThatItCannotDraw) {
    const SystemSummary system = cpu(splats + terrain + water);
    request.output_kind = records::OUTPUT_NORMALS;
    EXPECT_EQ(steps({system}), "0 terrain gl, 0 water gl");
    request.output_kind = records::OUTPUT_HEIGHT;
    EXPECT_EQ(steps({system}), "0 splats splat");
}

TEST_F(FramePlanTest, AskingForSplatsLeavesOutEveryOtherLayer) {
    request.renderer = RendererKind::splat;
    EXPECT_EQ(steps({cpu(smoke + ribbons + terrain + water)}), "0 splats splat");
    EXPECT_FALSE(plan.post_on_gl);
}

TEST_F(FramePlanTest, ANewLayerIsPlannedFromWhatItStates) {
    const LayerType solids{
        .name = "solids", .group = LayerGroup::opaque, .is_in_effect = [](const Effect&) { return true; }};
    types.push_back(&solids);
    request.driver = Driver::software;
    EXPECT_EQ(steps({cpu(splats + water)}), "0 solids gl, 0 water gl, 0 splats cpu");
    EXPECT_TRUE(plan.has_opaque);
}

TEST(FramePlan, AnUnknownRendererIsAnError) {
    Effect effect = parse_effect(splats);
    const auto unknown = static_cast<RendererKind>(17);
    EXPECT_THAT(input_error([&] { needs_gl(effect, unknown); }), HasSubstr("17 is not a renderer"));
    System system(effect);
    EXPECT_THAT(input_error([&] { Renderer({.renderer = unknown}).draw(system); }), HasSubstr("17 is not a renderer"));
    effect.emitters[0].renderer = unknown;
    EXPECT_THAT(input_error([&] { choose_renderers(effect); }), HasSubstr("17 is not a renderer"));
}

}  // namespace
}  // namespace mote::test
