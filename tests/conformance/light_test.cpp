// Tests that a picture holds all of its particles' light, however wide, bright or crowded they are.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

// A particle in the XY plane.
struct Dot {
    double x, y, size, intensity = 1;

    [[nodiscard]] std::string emitter() const {
        return fmt::format("[[emitter]]\nburst = 1\nposition = [{}, {}, 0]\nsize = {}\nintensity = {}\n", x, y, size,
                           intensity);
    }
};

// Returns the exact picture of white dots, through a camera that sees two units from top to bottom.
LinearImage exact_picture(const std::vector<Dot>& dots, int width, int height) {
    LinearImage image{width, height};
    for (int row = 0; row < height; ++row) {
        for (int column = 0; column < width; ++column) {
            const glm::dvec2 at = glm::dvec2(2 * column + 1 - width, height - 2 * row - 1) / (1.0 * height);
            double light = 0;
            for (const Dot& dot : dots) {
                const double radius = 2 * glm::distance(at, {dot.x, dot.y}) / dot.size;
                light += dot.intensity * std::pow(std::max(1 - radius * radius, 0.0), 3);
            }
            image.rgba.insert(image.rgba.end(), 3, static_cast<float>(light));
            image.rgba.push_back(0);
        }
    }
    return image;
}

// Some drivers' points are at most 255 pixels wide, which is less than this picture.
TEST_P(Picture, DotsOfAnyWidthAndBrightnessSlideOutOfTheViewInEveryRenderer) {
    RendererOptions options = square_options();
    options.width = 300;
    options.height = 40;
    std::vector<std::vector<Dot>> scenes{{{0, 0, 100}}, {{7.7, 0, 2}}, {{0, -1.2, 2}}, {{-14, 3, 40, 1e5}}};
    std::mt19937 random(23);
    const auto within = [&](double extent) { return std::uniform_real_distribution(-extent, extent)(random); };
    for (const double intensity : {1.0, 1e4}) {
        std::generate_n(std::back_inserter(scenes.emplace_back()), 8, [&] {
            return Dot{within(9), within(1.5), 3 * std::exp(within(2)), intensity};
        });
    }
    for (const std::vector<Dot>& dots : scenes) {
        std::string emitters;
        std::ranges::for_each(dots, [&](const Dot& dot) { emitters += dot.emitter(); });
        const LinearImage expected = exact_picture(dots, options.width, options.height);
        for (const RendererKind kind : {RendererKind::splat, RendererKind::points, RendererKind::sprites}) {
            for (const char* filter : {"render.filter = 'bilinear'\n", "render.filter = 'nearest'\n"}) {
                options.renderer = kind;
                // GL's sprites read the dot from a texture.
                EXPECT_LT(difference(draw(filter + emitters, 0, options), expected),
                          kind == RendererKind::sprites ? 0.02 : 0.002)
                    << static_cast<int>(kind) << filter << emitters;
            }
        }
    }
}

TEST_P(Picture, ASmallDotFadesOutAcrossTheEdge) {
    for (const RendererKind kind : {RendererKind::splat, RendererKind::points}) {
        const auto light = [&](double x, double y) {
            return mean_light(draw(Dot{x, y, 0.02, 100}.emitter(), 0, square_options(kind))).r;
        };
        const double quarter_pixel = 1.0 / 128;
        EXPECT_NEAR(light(1 + quarter_pixel, 0) / light(0, 0), 0.25, 0.001);
        EXPECT_NEAR(light(0, -1 - quarter_pixel) / light(0, 0), 0.25, 0.001);
    }
}

TEST_P(Picture, OneVeryDimDotKeepsItsLight) {
    const Dot dot{0, 0, 2, 0.002};
    EXPECT_NEAR(mean_light(draw(dot.emitter())).r / mean_light(exact_picture({dot}, 64, 64)).r, 1, 0.01);
}

TEST_P(Picture, CrowdedAndBrightSplatsKeepAllTheirLight) {
    struct Crowd {
        int count;
        double size, intensity;
    };
    for (const auto& [count, size, intensity] : {Crowd{20'000, 0.05, 2}, Crowd{3, 0.05, 1e6}, Crowd{500, 0.05, 900},
                                                 Crowd{200, 0.22, 40}, Crowd{2, 0.22, 1e6}}) {
        for (const char* filter : {"bilinear", "nearest"}) {
            System system =
                make(fmt::format("{}render.filter = '{}'\nemitter = [{{ count = {}, position = [0.01, 0.01, 0], size = "
                                 "{}, intensity = {}, "
                                 "color = [1, 0.3, 0.01] }}]",
                                 orthographic_camera, filter, count, size, intensity));
            const dvec3 expected = dvec3(1, 0.3, 0.01) * (count * intensity * size * size * std::numbers::pi / 64);
            for (const PostChain post : {PostChain::cpu, PostChain::gl}) {
                RendererOptions options = square_options();
                options.post = post;
                Renderer renderer(options, shared_context());
                // The second frame shows that the first left nothing behind.
                for (int frame = 0; frame < 2; ++frame) {
                    renderer.draw(system);
                    EXPECT_TRUE(near(mean_light(renderer.light()) / expected, dvec3(1), 0.01)) << count << filter;
                }
            }
        }
    }
}

}  // namespace
}  // namespace mote::test
