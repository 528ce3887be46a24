// Tests of the expression language's parser, host evaluation and compiler.
#include "expression/expression.hpp"

#include <algorithm>
#include <latch>
#include <numbers>
#include <thread>

#include "support/support.hpp"

namespace mote::test {
namespace {

const std::map<std::string, Parameter> parameters{{"k", 2.0}, {"wind", Vec3{1, 2, 3}}};

double value_of(const std::string& text, double time = 0) {
    const ParsedExpression parsed = parse_expression(text, {parameters, 1});
    const Formula formula(parsed.graph, parsed.results);
    return formula.evaluate(std::vector<double>{time, 4, 5, 6, 0, 0, 0, 1, 2, 1, 2, 3})[0];
}

std::string error_of(const std::string& text, std::size_t size = 1, Scope scope = Scope::host) {
    return input_error([&] { compile_program(parse_expression(text, {parameters, size, scope})); });
}

TEST(Expression, FollowsGlslsPrecedenceAndTypes) {
    const std::vector<std::pair<std::string, double>> cases{
        {"1 + 2 * 3 - 4 / 8", 6.5},
        {"8 - 2 - 1", 5},
        {"8 / 2 / 2", 2},
        {"-k * -k", 4},
        {".5e1 + 1.f", 6},
        {"1 < 2 == true ? 1 : 0", 1},
        {"false ? 1 : true ? 2 : 3", 2},
        {"true || false && false", 1},
        {"3 * pointer_down", 3},
        {"k <= 2 && k >= 2 && k != 3", 1},
        {"wind.zx.y + pointer.g", 6},
        {"dot(cross(vec3(1, 0, 0), vec3(0, 1, 0)), wind)", 3},
        {"length(vec2(3, 4)) + distance(wind, wind + vec3(wind.xy * 0, k))", 7},
        {"mix(wind, vec3(5), 0.5).y", 3.5},
        {"pow(-k, 3) + pow(k, -1)", -7.5},
        {"mod(-1, 3) + fract(-0.25) + round(2.5)", 5.75},
        {"degrees(pi) + radians(0)", 180},
        {"k / 0 + sqrt(-k) + log(0 * k) + normalize(0 * wind).x", 0}};
    for (const auto& [text, expected] : cases) {
        EXPECT_DOUBLE_EQ(value_of(text), expected) << text;
    }
}

TEST(Expression, ALargeTimeKeepsItsPrecision) {
    for (const double time : {524'288.004, 3e8 + 0.25}) {
        EXPECT_NEAR(value_of("sin(3 * time)", time), std::sin(3 * time), 1e-6);
    }
}

TEST(Expression, TwoThreadsCanEvaluateOneFormula) {
    const ParsedExpression parsed = parse_expression("vec3(time, 2 * time + 1, abs(time))", {parameters, 3});
    const Formula formula(parsed.graph, parsed.results);
    std::latch both_evaluated(2);
    const auto run = [&](double time) {
        const std::array globals{time};
        const std::array expected{time, 2 * time + 1, std::abs(time)};
        // Both threads evaluate before either reads, so shared scratch memory would fail even on one core.
        const std::span<const double> first = formula.evaluate(globals);
        both_evaluated.arrive_and_wait();
        EXPECT_TRUE(std::ranges::equal(first, expected)) << time;
        int mismatches = 0;
        for (int i = 0; i < 20'000; ++i) {
            mismatches += std::ranges::equal(formula.evaluate(globals), expected) ? 0 : 1;
        }
        EXPECT_EQ(mismatches, 0) << time;
    };
    std::thread other(run, -5.0);
    run(3.0);
    other.join();
}

TEST(Expression, ASmallFormulaAfterALargeOneGivesOnlyItsOwnValues) {
    EXPECT_EQ(value_of("dot(wind, pointer) + time"), 32);
    const ParsedExpression parsed = parse_expression("abs(time)", {parameters, 1});
    const Formula formula(parsed.graph, parsed.results);
    EXPECT_TRUE(std::ranges::equal(formula.evaluate(std::array{-2.0}), std::array{2.0}));
    EXPECT_TRUE(Formula().evaluate({}).empty());
}

TEST(Expression, ErrorsPointAtTheColumn) {
    EXPECT_EQ(error_of("1 + sine(2)"),
              "column 5: unknown function 'sine'; did you mean 'sin'?\n    1 + sine(2)\n        ^");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"wind + wind.xy", "column 6: '+' cannot take (vec3, vec2)"},
        {"wind", "expected a float, but this is a vec3"},
        {"min(1)", "wrong number of arguments"},
        {"k ? 1 : 2", "column 3: '?' cannot take (float, float, float): a condition"},
        {"(1 + 2", "column 7: expected ')'"},
        {"1 +", "column 4: expected a number"},
        {"k.y", "column 3: a float has no '.y'"},
        {"k ^ 2", "column 3: use pow"},
        {"1 2", "column 3: expected an operator"},
        {"age", "belongs to a particle"},
        {"1e999", "no larger than"},
        {"1); } void main() { (", "column 2"},
        {std::string(5000, '('), "nested more than 100"},
        {std::string(10'001, '1'), "at most 10000 characters"}};
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(error_of(text), HasSubstr(message));
    }
    EXPECT_THAT(error_of("random(age)", 1, Scope::birth), HasSubstr("whole number"));
}

TEST(Expression, AnEffectUsesThePointerOnlyIfAnExpressionReadsIt) {
    EXPECT_FALSE(uses_pointer(
        parse_effect("parameters.pointer_size = 1\nemitter = [{ name = 'pointer', rate = 'pointer_size * time' }]")));
    for (const std::string text :
         {"rate = 'pointer_down ? 9 : 0'", "birth.size = 'pointer.x'", "[camera]\ntarget = 'pointer'",
          "[[force]]\ntype = 'custom'\nacceleration = 'pointer - position'",
          "[[collider]]\ntype = 'sphere'\nposition = 'pointer'", "[[fluid.source]]\nvelocity = 'pointer_velocity'"}) {
        EXPECT_TRUE(uses_pointer(parse_effect("[[emitter]]\ncapacity = 1\n" + text))) << text;
    }
}

TEST(Expression, UniformSubexpressionsAreHoisted) {
    const ParsedExpression parsed =
        parse_expression("position.x * sin(k * time + length(wind)) + position.x * sin(k * time + length(wind))",
                         {parameters, 1, Scope::force});
    const Program program = compile_program(parsed);
    EXPECT_EQ(program.uniforms.size(), 1);
    // The first word is the instruction count: a uniform's load, a multiply and a multiply-add.
    EXPECT_EQ(program.code.at(0), 3);
}

}  // namespace
}  // namespace mote::test
