// Checks the shaders that Mote generates with Khronos's reference compiler.
#include <fmt/format.h>

#include "apps/process.hpp"

namespace mote::test {
namespace {

// Mesa accepts some code that the GLSL specification forbids, so a shader that works here could fail on another driver.
// The test draws effects that use each kind of shader, and validates the sources that were compiled.
TEST_F(GlTest, EveryShaderIsStrictGlsl) {
    if (!is_installed("glslangValidator")) {
        GTEST_SKIP() << "there is no glslangValidator";
    }
    for (const char* blend : {"add", "alpha"}) {
        System system = create_system(parse_effect(fmt::format(R"toml(render = {{ trails = 1, blur = 9, bloom = 0.5 }}
            emitter = [{{ count = 9, blend = '{}', sprite.texture = 'mote:smoke', ribbon.duration = 1, birth.color = 'curl(position) * random' }},
                       {{ count = 9, renderer = 'points' }}])toml",
                                                               blend)),
                                      {BackendKind::gl}, shared_context());
        Renderer({.width = 300, .height = 64, .post = PostChain::gl}, shared_context()).draw(system);
    }
    System pond = create_system(
        parse_effect(
            "emitter = [{ count = 9, shadow_color = '#000' }]\ncollider = [{ type = 'terrain', resolution = 2 }]\n"
            "fluid = { size = [1, 1, 0], resolution = 4, surface.enabled = true }"),
        {BackendKind::gl}, shared_context());
    Renderer({.width = 64, .height = 64}, shared_context()).draw(pond);
    compiled_shaders.emplace_back(
        "vert", "#version 330 core\n" + vertex_glsl() + "void main() { gl_Position = mote_vertex(0).color; }\n");
    const TempFolder folder;
    for (std::size_t i = 0; i < compiled_shaders.size(); ++i) {
        folder.write(fmt::format("{}.{}", i, compiled_shaders[i].first), compiled_shaders[i].second);
    }
    EXPECT_GT(compiled_shaders.size(), 20);
    Process validator(folder, "glslangValidator *");
    EXPECT_EQ(validator.wait(), 0) << validator.out();
}

}  // namespace
}  // namespace mote::test
