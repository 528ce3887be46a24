// Tests the post chain, which turns linear light into pixels.
#include <fmt/format.h>

#include "gl/gl.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

const std::string orthographic_camera = "camera = { projection = 'orthographic', height = 2 }\n";

// Draws an effect at time 0 through the orthographic camera, and returns the renderer, which keeps the light.
Renderer render_effect(const std::string& toml, RendererOptions options, const std::optional<Context>& context = {}) {
    System system(parse_effect(orthographic_camera + toml));
    options.keep_light = true;
    Renderer renderer(options, context);
    renderer.draw(system);
    return renderer;
}

std::span<const std::uint8_t> centre_pixel(Renderer& renderer) {
    const Image& image = renderer.image();
    return std::span(image.rgba)
        .subspan(4 * static_cast<std::size_t>(image.height / 2 * image.width + image.width / 2), 4);
}

// Returns the horizontal standard deviation of the red light about the centre, as a fraction of the picture's height.
double spread_of(const LinearImage& image) {
    double sum = 0;
    for (int i = 0; i < image.width * image.height; ++i) {
        sum += light_at(image, i, 0).r * std::pow(i % image.width + 0.5 - image.width / 2.0, 2);
    }
    return std::sqrt(sum / (mean_light(image).r * image.width * image.height)) / image.height;
}

TEST(Post, EveryBackgroundLevelIsReproducedExactly) {
    for (int level = 0; level < 256; ++level) {
        Renderer renderer =
            render_effect(fmt::format("render.background = '#{:02x}00ff'\nemitter = [{{ count = 0 }}]", level),
                          {.width = 8, .height = 8});
        EXPECT_THAT(centre_pixel(renderer), ElementsAre(level, 0, 255, 255));
    }
}

TEST(Post, DitherPreservesFractionalLevelsOnAverage) {
    for (const bool dither : {true, false}) {
        Renderer renderer = render_effect(
            fmt::format("render = {{ dither = {}, background = [{}, 0, 0] }}\nemitter = [{{ count = 0 }}]", dither,
                        linear_from_srgb(20.3 / 255)),
            {.width = 100, .height = 100});
        double sum = 0;
        for (std::size_t i = 0; i < renderer.image().rgba.size(); i += 4) {
            sum += renderer.image().rgba[i];
        }
        EXPECT_NEAR(sum / 10'000, dither ? 20.3 : 20, 0.05);
    }
}

TEST(Post, BrightLightRollsOffToWhiteOrClips) {
    const auto red = [](const char* render) {
        Renderer renderer = render_effect(
            fmt::format("render = {{ dither = false, {} }}\nemitter = [{{ burst = 1, size = 0.24, color = '#f00' }}]",
                        render),
            {.width = 501, .height = 501});
        return dvec3(centre_pixel(renderer)[0], centre_pixel(renderer)[1], 0) / 255.0;
    };
    EXPECT_TRUE(near(red("exposure = 0.5"), {srgb_from_linear(1 - std::exp(-0.5)), 0, 0}, 0.003));
    EXPECT_TRUE(near(red("exposure = 0.5, tone_map = 'none'"), {srgb_from_linear(0.5), 0, 0}, 0.003));
    EXPECT_TRUE(near(red("exposure = 300"), {1, 1, 0}, 0.003));
}

TEST(Post, BlurAndBloomConserveLightAndScaleWithResolution) {
    const std::string dot = "\nemitter = [{ burst = 1, size = 0.005, intensity = 100 }]";
    const double light = mean_light(render_effect(dot, {.width = 400, .height = 400}).light()).r;
    std::vector<double> bloom_spreads;
    for (const int side : {256, 600}) {
        const LinearImage blurred = render_effect("render.blur = 12" + dot, {.width = side, .height = side}).light();
        EXPECT_NEAR(mean_light(blurred).r / light, 1, 0.01);
        EXPECT_NEAR(spread_of(blurred) * 720, 12, 0.2);
        const LinearImage bloomed = render_effect("render.bloom = 0.5" + dot, {.width = side, .height = side}).light();
        EXPECT_NEAR(mean_light(bloomed).r / light, 1, 0.01);
        bloom_spreads.push_back(spread_of(bloomed));
    }
    EXPECT_NEAR(bloom_spreads[0] / bloom_spreads[1], 1, 0.15);
}

TEST(Post, BadSizesViewsAndMissingContextsAreErrors) {
    EXPECT_THAT(input_error([] { Renderer({.width = 0}); }), HasSubstr("0 x 720"));
    EXPECT_THAT(input_error([] { render_effect("emitter = [{ count = 1, sprite.align = 'fixed' }]", {}); }),
                HasSubstr("OpenGL context"));
    System system(parse_effect("emitter = [{ count = 1 }]"));
    EXPECT_THAT(input_error([&] { Renderer({}).draw(system, View{.fov = 0}); }), HasSubstr("fov"));
    EXPECT_THAT(error_message([&] { switch_backend(system, {BackendKind::gl}); }), HasSubstr("no OpenGL context"));
}

TEST_F(GlTest, AFailedDrawLeavesNothingInTheNextPicture) {
    System failing(parse_effect("emitter = [{ burst = 1, size = 0.5 }, { burst = 1, sprite.texture = 'host:0' }]"));
    System empty(parse_effect("emitter = [{ count = 0 }]"));
    Renderer renderer({.width = 32, .height = 32, .transparent = true, .keep_light = true}, shared_context());
    EXPECT_THAT(input_error([&] { renderer.draw(failing); }), HasSubstr("host:0"));
    renderer.draw(empty);
    EXPECT_EQ(mean_light(renderer.light()), dvec3(0));
}

TEST_F(GlTest, ExportedAlphaIsStraightAndNotDark) {
    Renderer white = render_effect(
        "render.dither = false\nemitter = [{ burst = 1, size = 1, alpha = 0.5, blend = 'alpha', sprite.texture = "
        "'mote:disc' }]",
        {.width = 32, .height = 32, .transparent = true}, shared_context());
    EXPECT_THAT(centre_pixel(white), ElementsAre(255, 255, 255, 128));
    EXPECT_EQ(white.image().rgba[3], 0);
}

TEST_F(GlTest, RuleCheckerReportsAliasedFeedbackBuffers) {
    const gl::RenderTarget target(1, 1, GL_RGBA8);
    const gl::Program& program = shared_context()->gl()->program(
        {"out vec4 a;\nout vec4 b;\nvoid main() { a = b = vec4(0.0); }\n", "", {"mote_a", "mote_b"}});
    program.use();
    gl::Buffer buffer;
    buffer.allocate(64, GL_DYNAMIC_COPY);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (GLuint i = 0; i < 2; ++i) {
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, i, buffer);
    }
    glBeginTransformFeedback(GL_POINTS);
    glEndTransformFeedback();
    EXPECT_THAT(take_gl_violations(), ::testing::Contains("a feedback buffer is bound nowhere else"));
}

}  // namespace
}  // namespace mote::test
