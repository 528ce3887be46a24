// Tests the splat kernels' handling of dots that are too wide for a warp.
#include <fmt/format.h>

#include "steady_frame.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

class CudaWideDots : public ::testing::Test {
protected:
    // Draws dots that are wider than the picture, and returns the difference from the CPU's picture.
    static double difference_from_cpu(int count, int side) {
        const Effect effect = parse_effect(fmt::format(
            "camera.projection = 'orthographic'\nemitter = [{{ count = {}, size = 3, shape.type = 'sphere' }}]",
            count));
        const auto picture = [&](System system) {
            Renderer renderer({.width = side, .height = side, .keep_light = true});
            renderer.draw(system);
            return renderer.light();
        };
        cuda_double::activity = {};
        return difference(picture(create_system(effect, {BackendKind::cuda})), picture(System(effect)));
    }
};

TEST_F(CudaWideDots, EachTakesOneAtomic) {
    EXPECT_LT(difference_from_cpu(5, 64), 1e-5);
    EXPECT_EQ(kernel_totals(cuda_double::activity, "splat").global_atomics, 5);
}

TEST_F(CudaWideDots, ThoseBeyondTheResolvesLimitKeepTheirLight) { EXPECT_LT(difference_from_cpu(24'000, 12), 0.02); }

}  // namespace
}  // namespace mote::test
