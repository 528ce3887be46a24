// Tests that all that blends is drawn from far to near, whichever system, layer and route it comes from.
#include <fmt/format.h>

#include <deque>
#include <random>

#include "frame/frame_plan.hpp"
#include "gl/objects.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

// The automatic chain has the CPU's canvas draw what it can, and the other has GL draw everything.
constexpr std::array both_chains{PostChain::automatic, PostChain::gl};

// Returns an emitter of one particle that is centred on pixel (32, 32).
std::string centred(double z, std::string_view keys) {
    return fmt::format("[[emitter]]\nburst = 1\nsize = 1\nposition = [0.015625, -0.015625, {}]\n{}\n", z, keys);
}

std::string veil(double z, std::string_view color) {
    return centred(z, fmt::format("color = {}\nalpha = 0.5\nblend = 'alpha'\nsprite.texture = 'mote:disc'", color));
}

TEST_P(Picture, EachCameraGetsItsOwnOrder) {
    System system = make(veil(1, "[1, 0, 0]") + veil(-1, "[0, 0, 1]"));
    RendererOptions options = square_options();
    options.exact_order = false;
    Renderer renderer(options, shared_context());
    for (const double z : {4, -4, 4, -4}) {
        renderer.draw(system, View{.position = {0, 0, z}});
        EXPECT_TRUE(near(light_at(renderer.light(), 32, 32), z > 0 ? dvec3(0.5, 0, 0.25) : dvec3(0.25, 0, 0.5), 1e-3));
    }
}

// Every particle covers one pixel fully, so that pixel is the composite of all of them in order of depth.
TEST_P(Picture, RandomScenesAreCompositedInDepthOrder) {
    constexpr std::array kinds{"sprite.texture = 'mote:disc'", "renderer = 'sprites'\nsprite.texture = 'white.png'",
                               "renderer = 'auto'", "renderer = 'points'"};
    save_png({1, 1, {255, 255, 255, 255}}, folder / "white.png");
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        std::deque<System> systems;
        std::vector<System*> scene;
        std::multimap<float, glm::dvec4> layers;
        for (unsigned count = 1 + seed % 3; count != 0; --count) {
            std::string toml = fmt::format("seed = {}\n{}", random() % 1000, orthographic_camera);
            std::array<glm::dvec4, 2> colors{};
            for (glm::dvec4& color : colors) {
                const bool hides = random() % 2 == 0 || (layers.empty() && &color == colors.data());
                const dvec3 tint(random() % 8, random() % 8, random() % 8);
                color = 0.125 * glm::dvec4(tint, hides ? 1 : 0);
                // Points need GL, so half of the scenes go without them.
                toml += fmt::format(
                    "[[emitter]]\ncount = {}\nsize = 8\ncolor = [{}, {}, {}]\nalpha = 0.125\nblend = "
                    "'{}'\n{}\nposition = "
                    "[0.015625, -0.015625, 0]\nshape = {{ type = 'line', from = [0, 0, -2], to = [0, 0, 2] }}\n",
                    1 + random() % 12, tint.r, tint.g, tint.b, hides ? "alpha" : "add",
                    kinds.at(random() % (3 + seed % 2)));
            }
            scene.push_back(&systems.emplace_back(make(toml)));
            for (const Particle& p : systems.back().read().particles) {
                layers.emplace(p.position[2], colors.at(p.emitter));
            }
        }
        glm::dvec4 expected(0);
        for (const auto& [z, color] : layers) {
            expected = color + expected * (1 - color.a);
        }
        for (const PostChain chain : both_chains) {
            RendererOptions options = square_options();
            options.post = chain;
            Renderer renderer(options, shared_context());
            renderer.draw(scene);
            EXPECT_LT(glm::distance(light_at(renderer.light(), 32, 32), expected), 0.004 * glm::length(expected))
                << seed;
        }
    }
}

TEST_P(Picture, EqualDepthsAreDrawnInTheOrderGiven) {
    for (const PostChain chain : both_chains) {
        System first = make(orthographic_camera + veil(0, "[1, 0, 0]") + veil(0, "[0, 1, 0]"));
        System second = make(veil(0, "[0, 0, 1]"));
        RendererOptions options = square_options();
        options.post = chain;
        Renderer renderer(options, shared_context());
        renderer.draw(std::array{&first, &second});
        EXPECT_TRUE(near(light_at(renderer.light(), 32, 32), {0.125, 0.25, 0.5}, 1e-3));
    }
}

// The ribbon runs from behind a grey veil on the left to in front of it on the right.
TEST_P(Picture, EachSegmentOfARibbonIsAtItsOwnDepth) {
    const std::string wall =
        "[[emitter]]\nburst = 1\nlifetime = 9\nsize = 3\ncolor = [0, 0, 1]\nalpha = 0.5\nblend = "
        "'alpha'\nsprite.texture = 'mote:disc'\n";
    for (const char* blend : {"add", "alpha"}) {
        const std::string ribbon = fmt::format(
            "[[emitter]]\nburst = 1\nlifetime = 9\nposition = [-1, 0, -1]\nvelocity = [8, 0, 8]\nsize = 0.4\ncolor = "
            "[1, 0, "
            "0]\nrenderer = 'none'\nblend = '{}'\nribbon.duration = 0.25\n",
            blend);
        for (const PostChain chain : both_chains) {
            RendererOptions options = square_options();
            options.post = chain;
            const LinearImage alone = draw(ribbon, 0.25, options);
            System of_ribbon = make(orthographic_camera + ribbon);
            System of_wall = make(wall);
            Renderer renderer(options, shared_context());
            renderer.draw_at(std::array{&of_ribbon, &of_wall}, 0.25);
            for (const LinearImage& image : {draw(ribbon + wall, 0.25, options), renderer.light()}) {
                const glm::dvec4 behind = light_at(alone, 20, 32);
                const glm::dvec4 in_front = light_at(alone, 44, 32);
                EXPECT_GT(behind.r, 0.2);
                EXPECT_TRUE(near(light_at(image, 20, 32), {behind.r / 2, 0, 0.5}, 2e-3)) << blend;
                EXPECT_TRUE(near(light_at(image, 44, 32), {in_front.r, 0, 0.5 * (1 - in_front.a)}, 2e-3)) << blend;
            }
        }
    }
}

TEST_P(Picture, ABlendedRibbonHidesTheGlowBehindIt) {
    const std::string ribbon =
        "[[emitter]]\nburst = 1\nposition = [-1, 0, 1]\nvelocity = [6, 0, 0]\nsize = 0.4\ncolor = [0, 0, 0]\nrenderer "
        "= "
        "'none'\nblend = 'alpha'\nribbon.duration = 0.25\n";
    const double hidden = light_at(draw(ribbon, 0.25), 32, 32).a;
    EXPECT_GT(hidden, 0.5);
    EXPECT_NEAR(light_at(draw(ribbon + centred(0, ""), 0.25), 32, 32).r, 1 - hidden, 0.01);
}

TEST_P(Picture, ARibbonSurvivesWhenOtherSystemsLeaveTheList) {
    System other = make(orthographic_camera + "emitter = [{ count = 0 }]");
    System system =
        make(orthographic_camera +
             "emitter = [{ burst = 1, position = [-1, 0, 0], velocity = [2, 0, 0], size = 0.3, lifetime = 9, "
             "renderer = 'none', ribbon = { duration = 1, segments = 4 } }]");
    Renderer renderer(square_options(), shared_context());
    renderer.draw_at(std::array{&other, &system}, 0.75);
    const LinearImage before = renderer.light();
    renderer.draw(system);
    EXPECT_EQ(difference(renderer.light(), before), 0);
}

// Returns the bytes in all the buffers of the current GL context. Drivers count their names up from 1.
double gl_buffer_bytes() {
    const gl::Buffer newest;
    double total = 0;
    for (GLuint name = 1; name < newest + 10'000; ++name) {
        if (glIsBuffer(name) != 0) {
            GLint size = 0;
            glBindBuffer(GL_COPY_READ_BUFFER, name);
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
            total += size;
        }
    }
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    return total;
}

TEST_P(Picture, SortingTakesNoMemoryForSlotsThatItDoesNotDraw) {
    System system = make(orthographic_camera + veil(0, "[1, 0, 0]") +
                         "[[emitter]]\ncapacity = 500_000\nrenderer = 'points'\n[[emitter]]\nburst = 1\ncapacity = "
                         "500_000\nrenderer = 'none'\n");
    Renderer renderer({.width = 8, .height = 8, .post = PostChain::gl}, shared_context());
    system.step();
    const double before = gl_buffer_bytes();
    renderer.draw(system);
    EXPECT_LT(gl_buffer_bytes() - before, 200'000);
}

// The points lie in three sheets: behind both veils, between them, and in front. Each sheet has its own colour.
TEST_F(GlTest, PointsThatAreTooManyToSortAreStillHiddenOnlyByWhatIsInFront) {
    const auto picture = [](const std::string& veils) {
        std::string toml = "camera = { projection = 'orthographic', height = 2 }\n" + veils;
        for (int sheet = 0; sheet < 3; ++sheet) {
            toml += fmt::format(
                "[[emitter]]\ncount = {}\nrenderer = 'points'\nsize = 0.001\nposition = [0, 0, {}]\ncolor = [{:d}, "
                "{:d}, "
                "{:d}]\nshape = {{ type = 'box', size = [0.4, 0.4, 0] }}\n",
                max_sorted_additive_points / 3 + 1, sheet - 1, sheet == 0, sheet == 1, sheet == 2);
        }
        System system = create_system(parse_effect(toml), {BackendKind::gl}, shared_context());
        Renderer renderer({.width = 64, .height = 64, .keep_light = true}, shared_context());
        system.step();
        const double before = gl_buffer_bytes();
        renderer.draw(system);
        EXPECT_LT(gl_buffer_bytes() - before, 200'000);
        return mean_light(renderer.light());
    };
    EXPECT_TRUE(near(picture(veil(-0.5, "[0, 0, 0]") + veil(0.5, "[0, 0, 0]")) / picture(""), {0.25, 0.5, 1}, 0.01));
}

}  // namespace
}  // namespace mote::test
