// Tests that a draw into a host's scene stays within the host's scissor box, stencil and colour mask.
#include "support/host.hpp"

namespace mote::test {
namespace {

// Effects that between them use every layer. Each lights pixels in both halves of the picture.
const std::array every_layer{
    one_particle("renderer = 'splat'"),
    one_particle("renderer = 'points'"),
    std::string("emitter = [{ burst = 1, size = 20, renderer = 'points' }]"),
    one_particle(disc_sprite),
    one_particle(disc_sprite + "blend = 'alpha'"),
    std::string("emitter = [{ burst = 1, size = 0.3, position = [-0.5, 0, 0], velocity = [5, 0, 0], renderer = 'none', "
                "ribbon.duration = 1 }]"),
    std::string(
        "emitter = [{ count = 0 }]\ncollider = [{ type = 'terrain', size = [2, 1, 2], position = [0, -1, 0] }]"),
    std::string("emitter = [{ count = 0 }]\nfluid = { size = [2, 2, 0], resolution = 16, surface.enabled = true }"),
};

class HostMasks : public Host {
protected:
    // Draws every layer on cpu and gl, first freely and then after `restrict`. `allows(x, channel)` says where the
    // second picture must equal the first; it must be clear elsewhere.
    void expect_masked(const std::function<void()>& restrict, const std::function<bool(int, int)>& allows) {
        bind_new_target(GL_RGBA32F, 0, true);
        for (const std::string& toml : every_layer) {
            for (const BackendKind backend : {BackendKind::cpu, BackendKind::gl}) {
                System system = create_system(parse_effect(toml), {backend}, shared_context());
                for (int frame = 0; frame < 3; ++frame) {
                    system.step(4);
                    clear(1);
                    draw(*shared_context(), system, scene);
                }
                std::vector<glm::vec4> expected = pixels();
                const std::vector<glm::vec4> free = expected;
                for (int i = 0; i < 4 * 64 * 64; ++i) {
                    expected[static_cast<std::size_t>(i / 4)][i % 4] *= allows(i / 4 % 64, i % 4) ? 1.0F : 0.0F;
                }
                ASSERT_TRUE(expected != free && expected != std::vector(expected.size(), glm::vec4(0))) << toml;
                clear(1);
                restrict();
                draw(*shared_context(), system, scene);
                glDisable(GL_SCISSOR_TEST);
                glDisable(GL_STENCIL_TEST);
                glColorMask(1, 1, 1, 1);
                EXPECT_TRUE(pixels() == expected) << toml;
            }
        }
    }

    static void scissor_to_left_half() {
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, 0, 32, 64);
    }
};

TEST_F(HostMasks, TheScissorBoxClipsEveryLayer) {
    expect_masked(scissor_to_left_half, [](int x, int /*channel*/) { return x < 32; });
}

TEST_F(HostMasks, TheStencilTestClipsEveryLayer) {
    const auto stencil_right_half = [] {
        constexpr std::array<GLint, 2> values{1, 0};
        glClearBufferiv(GL_STENCIL, 0, values.data());
        scissor_to_left_half();
        glClearBufferiv(GL_STENCIL, 0, &values[1]);
        glDisable(GL_SCISSOR_TEST);
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(GL_EQUAL, 1, 1);
    };
    expect_masked(stencil_right_half, [](int x, int /*channel*/) { return x >= 32; });
}

TEST_F(HostMasks, TheColourMaskKeepsChannelsFromEveryLayer) {
    expect_masked([] { glColorMask(0, 1, 1, 0); }, [](int /*x*/, int channel) { return channel == 1 || channel == 2; });
}

}  // namespace
}  // namespace mote::test
