// Tests how sprites' textures are sampled.
#include <fmt/format.h>

#include <deque>

#include "support/flipbook.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

TEST_P(Picture, NoCellOfAFlipbookBleedsIntoAnotherAtAnySize) {
    // The cells are a power of two wide, are not, or do not divide the texture evenly.
    for (const auto& [width, height] : {std::pair(192, 192), {75, 150}, {100, 62}, {4, 4}}) {
        const std::string name = fmt::format("{}.png", width);
        save_png(green_cell_among_red(width, height), folder / name);
        const std::string effect = shrinking_sprites(name);
        std::vector<LinearImage> pictures;
        for (const PostChain chain : {PostChain::automatic, PostChain::gl}) {
            RendererOptions options = square_options();
            options.post = chain;
            const dvec3 light = mean_light(pictures.emplace_back(draw(effect, middle_cell_seconds, options)));
            EXPECT_GT(light.g, 0.05) << width;
            EXPECT_LT(light.r, 1e-6) << width;
        }
        EXPECT_LT(difference(pictures[0], pictures[1]), 0.01) << width;
    }
}

// The textures differ in size and arrive one by one, so the context must make room for them several times.
TEST_P(Picture, EachSystemKeepsItsTextureAsOthersComeAndGo) {
    RendererOptions options = square_options();
    options.post = PostChain::gl;
    Renderer renderer(options, shared_context());
    std::deque<System> systems;
    std::deque<int> columns;
    for (const int side : {3, 300, 280, 40, 530, 7}) {
        const int column = columns.empty() ? 4 : columns.back() + 8;
        const std::string name = fmt::format("{}.png", side);
        save_png({side, side,
                  std::vector<std::uint8_t>(static_cast<std::size_t>(4 * side * side),
                                            static_cast<std::uint8_t>(4 * column))},
                 folder / name);
        systems.push_back(make(orthographic_camera + fmt::format("emitter = [{{ burst = 1, size = 0.2, position = [{}, "
                                                                 "0, 0], blend = 'alpha', sprite.texture = '{}' }}]",
                                                                 column / 32.0 - 1, name)));
        columns.push_back(column);
        if (side == 40) {
            systems.pop_front();
            columns.pop_front();
        }
        std::vector<System*> scene;
        std::ranges::transform(systems, std::back_inserter(scene), [](System& system) { return &system; });
        renderer.draw(scene);
        for (const int x : columns) {
            EXPECT_NEAR(light_at(renderer.light(), x, 32).a, 4 * x / 255.0, 1e-3) << side << " " << x;
        }
    }
}

}  // namespace
}  // namespace mote::test
