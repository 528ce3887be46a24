// Tests that a flipbook is tone-mapped as a picture is.
#include "support/bake.hpp"

namespace mote::test {
namespace {

const std::string glow = front_camera + "[[emitter]]\ncount = 1\nlifetime = inf\nsize = 2\ncolor = [3, 1, 0.1]\n";
const std::string glow_over_black_smoke =
    glow + "[[emitter]]\ncount = 1\nlifetime = inf\nsize = 2\nposition = [0, 0, -1]\ncolor = '#000'\nblend = 'alpha'";

// Succeeds if two PNG files have the same colours, to within a level.
::testing::AssertionResult same_colors(const fs::path& first, const fs::path& second) {
    const std::vector<std::uint8_t> a = load_png(first).rgba;
    const std::vector<std::uint8_t> b = load_png(second).rgba;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (i % 4 != 3 && std::abs(a[i] - b.at(i)) > 1) {
            return ::testing::AssertionFailure() << "sample " << i << " is " << +a[i] << " and " << +b[i];
        }
    }
    return ::testing::AssertionSuccess();
}

TEST_F(Bake, BlackSmokeBehindAGlowLeavesItsColour) {
    run(glow + "renderer = 'sprites'", {.frames = 2, .premultiplied = true}, "glow.png");
    run(glow_over_black_smoke, {.frames = 2, .premultiplied = true}, "both.png");
    EXPECT_TRUE(same_colors(folder / "glow.png", folder / "both.png"));
}

TEST_F(Bake, BlackSmokeBehindAGlowLeavesItsColourInARecording) {
    const auto record = [&](const std::string& toml, const std::string& name) {
        System system(parse_effect(toml));
        Renderer renderer(
            {.width = 32, .height = 32, .renderer = RendererKind::sprites, .transparent = true, .keep_light = true});
        renderer.draw(system);
        save_flipbook({&renderer.light(), 1}, ToneMap::soft, {.premultiplied = true}, folder / name);
    };
    record(glow, "glow.png");
    record(glow_over_black_smoke, "both.png");
    EXPECT_TRUE(same_colors(folder / "glow.png", folder / "both.png"));
}

}  // namespace
}  // namespace mote::test
