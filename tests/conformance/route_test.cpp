// Tests which backend and post chain `automatic` chooses. The suite runs once more with llvmpipe under another name, so
// that Mote treats it as a GPU and takes the code paths for a hardware driver.
#include "support/support.hpp"

namespace mote::test {
namespace {

TEST_P(Picture, AutomaticBackendAndPostChainDependOnTheDriver) {
    const bool hardware = !shared_context()->info().software;
    ASSERT_TRUE(hardware || !is_required("hardware")) << shared_context()->info().renderer;
    const std::string effect =
        "emitter = [{ count = 300, size = 0.1, shape.type = 'sphere' }]\nrender = { bloom = 0.3, blur = 2 }";
#ifndef __APPLE__
    EXPECT_EQ(create_system(parse_effect(effect), {}, shared_context()).backend().name, hardware ? "gl" : "cpu");
#endif
    const auto picture = [&](PostChain chain) {
        RendererOptions options = square_options();
        options.post = chain;
        return draw(effect, 0, options).rgba;
    };
    // The two chains differ in their last bits. Splats from the cpu backend stay on the CPU.
    const bool on_gl = hardware && GetParam() != BackendKind::cpu;
    EXPECT_TRUE(picture(PostChain::automatic) == picture(on_gl ? PostChain::gl : PostChain::cpu));
    EXPECT_FALSE(picture(PostChain::automatic) == picture(on_gl ? PostChain::cpu : PostChain::gl));
}

}  // namespace
}  // namespace mote::test
