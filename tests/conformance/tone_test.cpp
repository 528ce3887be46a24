// Tests that soft tone mapping tells glow from the colours of surfaces.
#include <fmt/format.h>

#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

struct Frame {
    LinearImage light;
    Image image;
};

// Draws three frames of an effect, so that it has trails, and returns the last.
Frame last_frame(System system, RendererOptions options) {
    options.transparent = false;
    Renderer renderer(options, shared_context());
    for (int frame = 0; frame < 3; ++frame) {
        system.step();
        renderer.draw(system);
    }
    return {renderer.light(), renderer.image()};
}

// Succeeds if each channel of `with` lies between that of `without` and that plus the extra light, to within a level.
::testing::AssertionResult adds_only_its_light(const Frame& with, const Frame& without) {
    for (std::size_t i = 0; i < with.image.rgba.size(); ++i) {
        const double extra = std::max(with.light.rgba[i] - without.light.rgba[i], 0.0F);
        const int level = with.image.rgba[i];
        const int before = without.image.rgba[i];
        if (level < before - 1 || level > 255 * srgb_from_linear(linear_from_srgb((before + 1) / 255.0) + extra) + 1) {
            return ::testing::AssertionFailure() << "light of " << extra << " took " << before << " to " << level;
        }
    }
    return ::testing::AssertionSuccess();
}

TEST_P(Picture, SmokeBehindAGlowAddsNoMoreThanItsOwnLight) {
    std::mt19937 random(18);
    const auto below = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
    const std::array glows{"renderer = 'sprites'", "renderer = 'splat'", "blend = 'alpha'", "renderer = 'points'"};
    const std::array filters{"bloom = 0", "bloom = 0.4", "blur = 16, trails = 0.05, bloom = 0.2"};
    for (std::size_t round = 0; round < glows.size() * filters.size(); ++round) {
        const std::string glow = fmt::format(
            "{}render = {{ dither = false, {} }}\n[[emitter]]\nburst = 1\nsize = 2\nvelocity = [6, 0, 0]\ncolor = "
            "[1.5, {}, "
            "0.05]\nintensity = {}\n{}\n",
            orthographic_camera, filters.at(round % filters.size()), below(1), 2 + below(6),
            glows.at(round % glows.size()));
        // Points are not sorted, so beside them the smoke is points too, and comes first.
        const bool points = round % glows.size() == 3;
        const std::string smoke = fmt::format(
            "[[emitter]]\nburst = 1\nsize = 1.5\nposition = [0.4, 0, -1]\ncolor = [{}, 0, {}]\nalpha = {}\nblend = "
            "'alpha'\n{}\n",
            below(0.03), below(0.6), 0.5 + below(0.5), points ? "renderer = 'points'" : "");
        Effect both = parse_effect(glow + smoke);
        if (points) {
            std::swap(both.emitters[0], both.emitters[1]);
        }
        for (const PostChain post : {PostChain::automatic, PostChain::gl}) {
            RendererOptions options = square_options();
            options.post = post;
            EXPECT_TRUE(adds_only_its_light(last_frame(make(both), options), last_frame(make(glow), options)))
                << glow << smoke;
        }
    }
}

TEST_P(Picture, ASurfaceKeepsItsColourBesideAGlow) {
    const std::string effect = orthographic_camera + R"(render.dither = false
        emitter = [{ burst = 1, size = 1, color = '#ffc020', blend = 'alpha', sprite.texture = 'mote:disc' },
                   { burst = 1, size = 2, position = [0, 0, -1], intensity = 9 }])";
    for (const PostChain post : {PostChain::automatic, PostChain::gl}) {
        RendererOptions options = square_options();
        options.post = post;
        const Frame frame = last_frame(make(effect), options);
        EXPECT_THAT(std::span(frame.image.rgba).subspan(std::size_t{4} * (32 * 64 + 32), 4),
                    ::testing::ElementsAre(0xff, 0xc0, 0x20, 0xff));
    }
}

}  // namespace
}  // namespace mote::test
