// Tests that expressions are as precise after hours or years as at time 0.
#include <fmt/format.h>

#include "expression/expression.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

// Evaluates an expression on the host, in double precision.
double reference(const std::string& text, double time) {
    const ParsedExpression parsed = parse_expression(text, {{}, 1});
    return Formula(parsed.graph, parsed.results).evaluate(std::vector{time})[0];
}

TEST_P(Conformance, ALateBirthKnowsItsTimeAsWellAsAnEarlyOne) {
    const std::array texts{"sin(time * 6)",
                           "cos((time + 0.3) / 0.7)",
                           "abs(mod(3 * time, 5) - 2.5)",
                           "noise(vec3(40 * time, 1, 2))",
                           "curl(vec3(2, -time, time) * 9).y",
                           "(time - 3599) * 2",
                           "smoothstep(3599.2, 3599.3, time)"};
    for (const char* text : texts) {
        // Idle steps cost little, and at one step a second there are few.
        System system = make(fmt::format(R"toml(step_rate = 1
            emitter = [{{ rate = 100, start = 3599, birth = {{ position = 'vec3({}, 0, 0)' }} }}])toml",
                                         text));
        system.seek(3600);
        const std::vector<Particle> all = system.read().particles;
        ASSERT_THAT(all, SizeIs(100));
        const double tolerance = std::string_view(text).find("vec3") == std::string_view::npos ? 2e-5 : 3e-3;
        for (const Particle& p : all) {
            ASSERT_NEAR(p.position[0], reference(text, 3599 + static_cast<double>(p.id) / 100), tolerance) << text;
        }
    }
}

TEST_P(Conformance, ALargeSharedTermDoesNotCoarsenAParticlesOwn) {
    const auto all = particles_at(1.0 / 60, R"toml(parameters = { clock = 3e8 }
        emitter = [{ burst = 82, birth = { position = 'vec3(id / 100, mod(id + clock, 41), 0)' } }]
        force = [{ type = 'custom', acceleration = 'vec3(0, 0, 60 * sin(position.x + 2 * (clock + time)))' }])toml");
    ASSERT_THAT(all, SizeIs(82));
    for (const Particle& p : all) {
        EXPECT_EQ(p.position[1], (p.id + 300'000'000) % 41);
        EXPECT_NEAR(p.velocity[2], std::sin(p.position[0] + 6e8 + 1.0 / 60), 1e-4);
    }
}

TEST(Expression, NoiseIsSmoothAtALargeTime) {
    // The samples cross many of the places where the point is moved back by a period.
    double largest = 0;
    for (double time = 3e8; time < 3e8 + 4000; time += 0.05) {
        static const ParsedExpression parsed = parse_expression("noise(time + 0.001) - noise(time)", {{}, 1});
        static const Formula change(parsed.graph, parsed.results);
        largest = std::max(largest, std::abs(change.evaluate(std::vector{time})[0]));
    }
    EXPECT_GT(largest, 1e-3);
    EXPECT_LT(largest, 1e-2);
}

}  // namespace
}  // namespace mote::test
